// Conversions round in the direction that they name, and saturate.
// EXPECT: 0x4b800001 0xcb800001 0x4b800000 0xcb800002 0x4b800000 0x4f7effff 2 0x80000000 3 0 255 0 0x1000001 0x7fffffff
kernel void test(global uint *out, global const uint *in) {
  int2 odd = (int2)(0x1000001, -0x1000003) * (int)in[0];
  float2 x = (float2)(2.5f, -1e10f) * in[0];
  vstore2(as_uint2(convert_float2_rtp(odd)), 0, out);
  vstore2(as_uint2(convert_float2_rtn(odd)), 1, out);
  vstore2(as_uint2(convert_float2_rtz(as_uint2(odd))), 2, out);
  vstore2(as_uint2(convert_int2_sat_rte(x)), 3, out);
  vstore2(convert_uint2_sat_rtp(x), 4, out);
  vstore2(convert_uint2(convert_uchar2_sat(odd)), 5, out);
  vstore2(as_uint2(convert_int2_sat(as_uint2(odd))), 6, out);
}
