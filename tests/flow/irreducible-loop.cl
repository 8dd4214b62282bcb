// A loop with three entries carries its values through whichever entry is taken.
// ITEMS: 6
// EXPECT: 75 75 227 371 218 214
kernel void test(global uint *out, global const uint *in) {
  uint id = get_global_id(0), x = in[id], turns = 0;
  if (id % 3 == 1) goto second;
  if (id % 3 == 2) goto third;
  first: x = x * 3 + 1;
  second: x ^= in[turns];
  if (x & 2) goto first_again;
  third: x += 7;
  first_again: if (++turns < 4) { if (x & 1) goto first; else goto third; }
  out[id] = x;
}
