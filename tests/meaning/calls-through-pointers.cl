// A call through a pointer becomes a choice among the functions whose address is taken.
// EXPECT: 5 16 0xFFFFFFFC 1
#pragma OPENCL EXTENSION __cl_clang_function_pointers : enable


static uint increment(uint x) { return x + 1; }
static uint square(uint x) { return x * x; }
static uint negate(uint x) { return -x; }

kernel void test(global uint *out, global uint *in) {
  __typeof__(&square) steps[3];
  steps[in[0] - 1] = increment;
  steps[in[0]] = square;
  steps[in[0] + 1] = negate;
  for (uint i = 0; i < in[1] - 1; i++) out[i] = steps[i](in[1]);
  out[3] = steps[in[0]] == square;
}
