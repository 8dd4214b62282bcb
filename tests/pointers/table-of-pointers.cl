// A constant table holds the addresses of other tables, and of their members.
// EXPECT: 30 7 5
constant uint odd[] = {3, 5, 7}, tens[] = {10, 20, 30};
constant uint *constant tables[] = {odd, tens, odd + 2};

kernel void test(global uint *out, global uint *in) {
  out[0] = tables[in[0]][2];
  out[1] = *tables[in[0] + 1];
  out[2] = tables[in[0] + 1][-1];
}
