// A conversion there and back still rounds, and one between far formats rounds only once.
// TARGETS: opencl vulkan
// EXPECT: 4096.0f 0x10000000 0x3c01 0x5d800001 0xdd800001
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
kernel void test(global uint *out, global const uint *in) {
  uint one = in[0];
  out[0] = as_uint((float)(half)(4096.0f + one));
  out[1] = (int)(float)(0x10000000 + (int)one);
  out[2] = as_ushort(convert_half_rte(one + 0x1p-11 + 0x1p-30));
  out[3] = as_uint(convert_float_rte(0x1000001000000000ul + one));
  out[4] = as_uint((float)(-0x1000001000000000l - one));
}
