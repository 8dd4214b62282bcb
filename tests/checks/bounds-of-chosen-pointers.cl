// A pointer is held to its own object: one that is chosen, one that walks, one from a table, and null.
typedef struct { uint words[4]; } Block;
kernel void test(global uint *out, global const uint *in) {
  uint small[2] = {in[0], in[1]}, large[6] = {in[2], in[3], 0, 0, 0, in[4]};
  for (uint turn = 0; turn <= in[0]; turn++)
    out[turn] = (turn == in[0] ? small : large)[in[1] + 1] + 1;
  uint *table[2] = {small, large};
  out[2] = table[in[0]][in[1] + 1];
  out[3] = table[in[0]][in[3] * 1000] + 2;
  for (global const uint *next = in + 62; next != in + 61 + in[1]; next++)
    out[4] += *next;
  out[5] = *(in[0] == 1 ? (global const uint *)0 : in) + 3;
  *(global Block *)(out + 4 + in[1]) = *(global const Block *)(in + 61);
}
// FLAGS: --check bounds
// CLANG: -O0
// EXPECT: 14 1 13 2 377 3
// PRINTS-JUST: pointers.cl:6:17: out of bounds: read of 4 bytes at offset 20 of `small`, which has 8 bytes, *
// PRINTS-JUST: pointers.cl:9:12: out of bounds: read of 4 bytes at offset *
// PRINTS-JUST: pointers.cl:11:15: out of bounds: read of 4 bytes at offset 256 of `in`, *
// PRINTS-JUST: pointers.cl:12:12: out of bounds: read of 4 bytes at offset 0 of the null pointer, *
// PRINTS-JUST: pointers.cl:13:40: out of bounds: read of 16 bytes at offset 244 of `in`, *
