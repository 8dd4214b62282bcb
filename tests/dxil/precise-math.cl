// A driver takes a call or a conversion for fast math unless it is marked.
// TARGETS: dxil
// FLAGS: --workgroup-size 1,1,1
// CLANG: -O2
// CHECK: @dx.op.binary.f32(i32 36, *!dx.precise
// CHECK: uitofp*!dx.precise
kernel void test(global float *out, global const uint *in) { out[0] = fmin(out[1], out[2]) + in[0]; }
