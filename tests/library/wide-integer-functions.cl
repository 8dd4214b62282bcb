// Products keep their upper halves and saturate, at each width and in vectors of eight.
// EXPECT: 0 0xffffffff 0xeaaa2aab 0x1554d555 0xffff8000 32767 0xffffffff 0xffffffff 0x2aaaaab2 0xd554a050 0x80000000 0x7fffffff 0x80000000 0x7fffffff 0xc3a93c57 0xfffdaabb 2807124 0xffffffff 0xffffffff 0xffffffff 0x80800055 0xffffffff 0xb6044aa5 0x106ffa3 0x7ffffff9 0xeaaa5028 0x640e7f15 0x80806464 0 0 0 0 0xffffffff 0xffffaaac 0xffffaaaa 0xffffaaaa 0x80005554 0x80005555 0x7fffffff 0x80005555
kernel void test(global uint *out, global const uint *in) {
  int8 a = (int8)(1, -1, INT_MAX, INT_MIN, 65536, -65536, 46341, 7) * (int)in[0], b = a.s76543210 + a.s22334455 / 3;
  vstore8(as_uint8(mul_hi(a, b)), 0, out);
  vstore8(as_uint8(mad_sat(a, b, a)), 1, out);
  vstore8(mad_sat(as_uint8(a), as_uint8(b) >> 16, as_uint8(b) >> 8), 2, out);
  vstore2(as_uint2(mul_hi(upsample(a.s3, in[5]), upsample(b.s1, in[6]))), 12, out);
  vstore2(as_uint2(mad_sat(convert_char8(a), convert_char8(b), (char8)100)), 13, out);
  vstore8(shuffle2(as_uint4(a.lo), as_uint4(b.hi), as_uint8(b)), 4, out);
}
