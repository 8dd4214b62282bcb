// The math functions are good to eight places for `double`, for which a shader has no instructions.
// TARGETS: opencl vulkan
// EXPECT: 0x1ce20bd 0x5ae374d 0x1e4e6ba 0x4e7c613 0x362cc4b 0x8a29e03 0x1dd3e80 0x77f99d0 0x1c77925 9955674 0x2630726 9501516 0x1dcf1d5 0x63eae79 0x1c73999 0x1ce644d 0x1e5388e 0x81ba04e 0x7609ed5 0xc1aef32 0x225bf4e 0xf8f983e4 0xf5dd55bc 0xfcf2ed90 0x199569f 0xabed13c 0x406216e 0x201855e 0x3f45ba2 0x115d034b 0x65f7d03 0xfd7799d0 0xfa9abce8 0xf8bfe557 0xfb35329f 0xd3bc13d6 0xfa17c4dd 0xf5bf80db 0xfa70644c 0xf7b28a60 0xfa0a52ab 0xbeb8e55 0xfa6eea01 0xff97b94a 0x9d7a387 0x120cb820 0xfd3c1e6c 0x1036a2ef 0x817f568 0x8a53d7e6 4135533 0xffb2b5ac 0xf8ba6db1
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define PUT(value) *out++ = (int)rint((value) * 1e8)

kernel void test(global uint *out, global const uint *in) {
  double x = in[1] / 13.0, y = -(in[3] / 3.7), three = in[1] - 1;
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
