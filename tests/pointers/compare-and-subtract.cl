// Pointers compare, subtract and show their alignment as addresses do.
// EXPECT: 52 6 1 1 1
kernel void test(global uint *out, global const uint *in) {
  global const uint *end = in + in[2], *at = end;
  uint sum = 0;
  for (; at >= in + 1; at -= 2) sum += *at;
  out[0] = sum;
  out[1] = end - (in + in[0]);
  out[2] = (size_t)((global const uchar *)end + 1) & 3;
  out[3] = (in[0] ? in : out) == in;
  out[4] = (in[0] ? in : out) != out;
}
