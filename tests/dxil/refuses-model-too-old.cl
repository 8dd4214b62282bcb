// Halves need shader model 6.2.
// TARGETS: dxil
// CLANG: -O2
// FLAGS: --workgroup-size 1,1,1 --shader-model 6.0
// ERROR: a 16-bit type needs shader model 6.2, but 6.0 was asked for
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
kernel void test(global half *out) { out[0] += out[1]; }
