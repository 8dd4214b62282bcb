// The math functions give the first digits of the right result, for `float`.
// EXPECT: 61 191 64 165 114 290 63 252 60 20 80 19 63 210 60 61 64 272 248 406 72 0xffffff14 0xfffffeac 0xffffff9a 54 361 135 67 133 583 214 0xffffffab 0xffffff4b 0xffffff0d 0xffffff5f 0xfffffa33 0xffffff3a 0xfffffea8 0xffffff45 0xfffffee9 0xffffff38 400 0xffffff45 0xfffffff2 330 606 0xffffffa3 544 272 0xfffff094 8 0xfffffff6 0xffffff0c
#define PUT(value) *out++ = (int)rint((value) * 200)

kernel void test(global uint *out, global const uint *in) {
  float x = in[1] / 13.0f, y = -(in[3] / 3.7f), three = in[1] - 1;
  PUT(sin(x)); PUT(cos(x)); PUT(tan(x)); PUT(sinpi(x));
  PUT(cospi(x)); PUT(tanpi(x)); PUT(asin(x)); PUT(acos(x));
  PUT(atan(x)); PUT(asinpi(x)); PUT(acospi(x)); PUT(atanpi(x));
  PUT(sinh(x)); PUT(cosh(x)); PUT(tanh(x)); PUT(asinh(x));
  PUT(atanh(x)); PUT(exp(x)); PUT(exp2(x)); PUT(exp10(x));
  PUT(expm1(x)); PUT(log(x)); PUT(log2(x)); PUT(log10(x));
  PUT(log1p(x)); PUT(rsqrt(x)); PUT(cbrt(x)); PUT(erf(x));
  PUT(erfc(x)); PUT(tgamma(x)); PUT(lgamma(x)); PUT(sin(y));
  PUT(cos(y)); PUT(atan(y)); PUT(sinpi(y)); PUT(sinh(y));
  PUT(tanh(y)); PUT(asinh(y)); PUT(expm1(y)); PUT(cbrt(y));
  PUT(erf(y)); PUT(erfc(y)); PUT(tgamma(y)); PUT(lgamma(y));
  PUT(acosh(-y)); PUT(atan2(x, y)); PUT(atan2pi(y, x)); PUT(hypot(x, y));
  PUT(pow(-y, x)); PUT(pow(y, three)); PUT(powr(x, -y)); PUT(pown(y, -3));
  PUT(rootn(y, 5));
}
