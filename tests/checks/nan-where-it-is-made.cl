// Only the operation that makes a NaN is reported, with the operands of its lane, and not one whose result is dropped.
kernel void test(global uint *out, global const uint *in) {
  float zero = in[0] - 1.0f, large = in[1] / zero;
  float first = large - in[2] / zero;
  float4 roots = sqrt((float4)(in[1], first, zero - 2.5f, in[2]));
  float safe = zero > 0 ? zero / (in[3] - 10.0f) : 1;
  out[0] = isnan(first * 2) + isnan(roots.y) + isnan(roots.z + roots.w) + roots.x + safe;
}
// FLAGS: --check nan
// EXPECT: 6
// PRINTS-JUST: made.cl:4:23: NaN: made by inf - inf, in work-item (0, 0, 0)
// PRINTS-JUST: made.cl:5:18: NaN: made by sqrt(-2.5), in work-item (0, 0, 0)
