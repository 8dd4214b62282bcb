// The values that a debugger shows, in memory without optimisation and as values with it.
// TARGETS: opencl
// CLANG: -O0
// FLAGS: -O1
// SHOWS: 13 total = 0 1 5
// SHOWS: 13 step = 1 4 7
// SHOWS: 15 span = 12,3
// EXPECT: 36
kernel void test(global uint *out, global const uint *in) {
  struct { uint sum, count; } span = {0, in[1] - 1};
  for (uint i = 0, total = 0; i < span.count; i++) {
    uint step = in[i];
    span.sum = total += step;
  }
  out[0] = span.sum * span.count;
}
