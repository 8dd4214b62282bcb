// An element's address that is computed in a loop and reused after it needs no phi when the loop gains exits.
// FLAGS: -O1
// EXPECT: 1156
static uint fill(global const uint *in) {
  uint table[4] = {10, 20, 30, in[0]}, at = in[0], round = 0;
  do {
    if (in[round] > 2 && in[round] == 99) return 0;
    table[at] += 12;
  } while (++round < 3 && in[round] < 50);
  if (in[2] == 7) table[at] += 1100;
  return table[in[0] & 3];
}

kernel void test(global uint *out, global const uint *in) { out[0] = fill(in); }
