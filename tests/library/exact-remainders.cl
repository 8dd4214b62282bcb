// `fmod`, `remainder` and `frexp` are exact, however far apart the exponents are.
// EXPECT: 0x3ef421f2 0xbfc00000 0x2c00000 0x3f000000 0xbe6488e8 0x3f000000 0x2c00000 0x3f000000 6 0xfffffffc 0 2 0x3f333333 0x3f000000 0x3f000000 0x3f000000 0 2 0xffffff89 1 0x71333333 0xe000000 0x67800000 0x7f800000
kernel void test(global uint *out, global const uint *in) {
  float4 x = (float4)(1e30f, -7.5f, 0x1.8p-122f, 2.5f) * in[0], y = (float4)(0.7f, 2, 0x1p-120f, 1) * in[0];
  int4 quotient, exponent;
  vstore4(as_uint4(fmod(x, y)), 0, out);
  vstore4(as_uint4(remquo(x, y, &quotient)), 1, out);
  vstore4(as_uint4(quotient % 8), 2, out);
  vstore4(as_uint4(frexp(y, &exponent)), 3, out);
  vstore4(as_uint4(exponent), 4, out);
  vstore4(as_uint4(ldexp(y, (int4)(100, -100, 200, 128))), 5, out);
}
