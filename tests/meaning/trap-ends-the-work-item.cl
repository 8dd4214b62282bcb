// A trap two calls deep skips the store that it guards, and all that follows, in that work-item alone.
// ITEMS: 3
// EXPECT: 11 11 1
__attribute__((noinline)) static void check(uint index) {
  if (index >= 2) __builtin_trap();
}
__attribute__((noinline)) static void add(global uint *word, uint index) {
  check(index);
  *word += 10;
}

kernel void test(global uint *out, global uint *in) {
  uint index = get_global_id(0);
  out[index] = 1;
  add(out + index, index);
}
