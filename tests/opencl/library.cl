// OpenCL.std: one name for floats and both kinds of integer, scalars that stand for every lane, and
// results through pointers. No builtin is left as an import.
// TARGETS: opencl
// CHECK-NOT: LinkageAttributes "_Z
// EXPECT: 4 -4 7 2.0f 4.0f 5.0f 0.5f 3.0f 0.875f 3 28.0f 4 0x00040007 29 4.0f 1 -1 0 1 65.0f 7 1
kernel void test(global uint *out, global const uint *in) {
  int four = in[1], seven = in[2];
  out[0] = min((uint)-four, (uint)four);
  out[1] = min(-four, four);
  out[2] = abs(-seven);
  out[3] = as_uint(sqrt((float)four));
  vstore2(as_uint2(clamp((float2)(in[0], seven), 4.0f, 5.0f)), 2, out);
  float whole;
  out[6] = as_uint(fract(seven / 2.0f, &whole));
  out[7] = as_uint(whole);
  int exponent;
  out[8] = as_uint(frexp((float)seven, &exponent));
  out[9] = exponent;
  out[10] = as_uint(ldexp((float2)(seven), 2).y);
  out[11] = mul_hi((uint)four << 29, 8u);
  out[12] = upsample((ushort)four, (ushort)seven);
  out[13] = clz(seven);
  out[14] = as_uint(select(1.0f, (float)four, seven));
  out[15] = isless((float)four, (float)seven);
  vstore2(as_uint2(isless((float2)(four, 9), (float2)(seven))), 8, out);
  out[18] = any((int2)(four, -seven)) + 2 * all((int2)(four, -seven));
  out[19] = as_uint(dot((float2)(four, seven), (float2)(four, seven)));
  vstore2(shuffle(vload4(0, in), (uint2)(2, 0)), 10, out);
}
