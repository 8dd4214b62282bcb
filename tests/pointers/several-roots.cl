// A pointer that may be into either of two buffers, or of two private arrays, reaches the right one.
// ITEMS: 4
// EXPECT: 30051 30951 100050 9060050 0 0 0 0 900 901 902 903
kernel void test(global uint *out, global const uint *in) {
  uint id = get_global_id(0), first[3] = {1, 2, 3}, second[2] = {40, 50};
  out[8 + id] = 900 + id;
  global const uint *buffer = id & 1 ? out + 8 : in;
  uint *slot = id & 2 ? first + 1 : second;
  slot[in[0]] += buffer[id];
  out[id] = first[2] * 10000 + second[1];
}
