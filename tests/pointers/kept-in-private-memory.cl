// Pointers in an array that is indexed at run time keep their roots and offsets, and null stays null.
// ITEMS: 4
// EXPECT: 7 500 12345 28 0 0 0 0 500
kernel void test(global uint *out, global const uint *in) {
  uint id = get_global_id(0);
  out[8] = 500;
  global const uint *table[4] = {in + 2, out + 8, 0, in + 9};
  global const uint *picked = table[id * in[0]];
  out[id] = picked ? *picked : 12345;
}
