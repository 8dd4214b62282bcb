// vload and vstore, and halves that only lie in memory, which need no half arithmetic.
// TARGETS: opencl
// CHECK: OpCapability Float16Buffer
// EXPECT: 10 13 16 0x3C00 0x3C01 0x44004400 4.0f
kernel void test(global uint *out, global const uint *in) {
  vstore3(vload3(1, in), 0, out);
  float between = 1.0004f * in[0];
  vstore_half_rtz(between, 6, (global half *)out);
  vstore_half_rtp(between, 8, (global half *)out);
  vstore_half2((float2)(in[1]), 5, (global half *)out);
  out[6] = as_uint(vloada_half2(5, (global half *)out).y);
}
