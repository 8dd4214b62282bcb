// Zeros, infinities and NaNs give what OpenCL says they give.
// EXPECT: 0x3f800000 0x3f800000 0x3f800000 999 0xff800000 0xff800000 999 999 0x7f800000 0 0x80000000 0x7f800000 999 0x3f800000 0x3f800000 0 0x80000000 0x3f800000 999 0x80000000 0xff800000 0x80000001 0x3f7fffff 0 999 0 0xbf800000 0x71800000
#define PUT(value) *out++ = isnan(value) ? 999 : as_uint(value)

kernel void test(global uint *out, global const uint *in) {
  float zero = in[0] - 1, one = in[0], inf = one / zero, nan = inf - inf, whole;
  PUT(pow(zero, zero)); PUT(pow(-one, inf)); PUT(pow(nan, zero)); PUT(pow(-2 * one, 0.5f));
  PUT(pow(-zero, -one)); PUT(log(zero)); PUT(log(-one)); PUT(sqrt(-one));
  PUT(rsqrt(zero)); PUT(atan2(zero, one)); PUT(atan2(-zero, one)); PUT(hypot(inf, nan));
  PUT(fmod(one, zero)); PUT(fmod(one, inf)); PUT(fmax(nan, one)); PUT(fract(inf, &whole));
  PUT(modf(-inf, &whole)); PUT(tanh(inf)); PUT(asin(2 * one)); PUT(cbrt(-zero));
  PUT(logb(zero)); PUT(nextafter(zero, -one)); PUT(nextafter(one, zero)); PUT(erfc(inf));
  PUT(tgamma(-one)); PUT(sign(nan)); PUT(round(-one / 2)); PUT(length((float2)(one * 0x1p100f, 0)));
}
