// printf with numbers, a vector and a string.
// TARGETS: opencl
// PRINTS: four is 4, 0.5, 1,4 and text
// EXPECT: 1
kernel void test(global uint *out, global const uint *in) {
  out[0] = in[0];
  printf("four is %d, %.1f, %v2hlu and %s\n", in[1], 0.5f * in[0], vload2(0, in), "text");
}
