// Without optimisation a variable keeps its memory, even a vector or a byte, and the ILDB part finds it there.
// TARGETS: dxil
// CLANG: -O0
// EXPECT: 11 5
// SHOWS: 13 pair = 4,7
// SHOWS: 14 pair = 4,11
// SHOWS: 14 small = 5
// SHOWS: 14 table = 1,7,4
kernel void test(global uint *out, global const uint *in) {
  uint2 pair = (uint2)(in[1], in[2]);
  uchar small = in[1] + 257;
  uint table[3] = {in[0], in[2], in[1]};
  pair.y += table[in[0] + 1];
  out[0] = pair.y, out[1] = small;
}
