// Conversions with each rounding mode, and with saturation between every pair of signs.
// TARGETS: opencl
// EXPECT: 2 2 3 -3 255 0 127 -128 0x7FFFFFFF 0 16777216.0f 16777218.0f 65535 0xFFFFFFFC
kernel void test(global uint *out, global const uint *in) {
  int one = in[0];
  float x = 2.5f * one;
  out[0] = convert_int_rte(x);
  out[1] = convert_int(x);
  out[2] = convert_int_rtp(x);
  out[3] = convert_int_rtn(-x);
  vstore2(convert_uint2(convert_uchar2_sat((int2)(300, -5) * one)), 2, out);
  vstore2(as_uint2(convert_int2(convert_char2_sat((float2)(1e9f, -1e9f) * x))), 3, out);
  out[8] = convert_int_sat(0xF0000000u * one);
  out[9] = convert_ulong_sat(-one);
  out[10] = as_uint(convert_float_rtz(16777217 * one));
  out[11] = as_uint(convert_float_rtp(16777217u * one));
  out[12] = convert_ushort_sat(70000u * one);
  out[13] = convert_uint((char)(-4 * one));
}
