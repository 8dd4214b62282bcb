// A jump from one arm of a branch into the other runs the shared code once.
// ITEMS: 8
// EXPECT: 54 36 300 213 5 60 5 465
kernel void test(global uint *out, global const uint *in) {
  uint id = get_global_id(0), x = in[id];
  if (id & 1) {
    x = atomic_add(out + 8, 0) + x * 2;
    if (id & 2) goto shared;
    x += in[9];
  } else {
    if (id & 4) { out[id] = 5; return; }
    x += in[x & 7];
  shared:
    x = x * 10 + in[id + 1];
  }
  out[id] = x;
}
