// DXIL has no fused float operation and no root of a double, yet both are correctly rounded.
// The second sum lies just above a tie, which rounding twice would miss.
// TARGETS: dxil
// CLANG: -O2
// EXPECT: 0x28800000 0x3F801001 0x667F3BCD 0x3FF6A09E 0 0x1E600000 0 0x80000000
kernel void test(global uint *out, global const uint *in) {
  float near_one = as_float(0x3F800000 + in[0]), wide = as_float(0x3F8007FF + in[0]);
  out[0] = as_uint(fma(near_one, near_one, -as_float(0x3F800002)));
  out[1] = as_uint(fma(wide, wide, 0x1p-100f));
  global double *roots = (global double *)out;
  roots[1] = sqrt(2.0 * in[0]);
  roots[2] = sqrt(as_double((ulong)in[0]));
  roots[3] = sqrt(as_double((ulong)in[0] << 63));
}
