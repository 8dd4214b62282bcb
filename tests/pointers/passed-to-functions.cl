// Pointers into three address spaces pass through calls that are not inlined in the input.
// ITEMS: 4
// EXPECT: 81031 0 90731 0 80431 0 90131
__attribute__((noinline)) global uint *further(global uint *start, uint by) { return start + 2 * by; }
__attribute__((noinline)) uint add(uint *a, local uint *b, global const uint *c) { return ++*a * 10000 + *b * 100 + *c; }

kernel void test(global uint *out, global const uint *in) {
  local uint tile[4];
  uint id = get_local_id(0), own[2] = {7, 8};
  tile[id] = in[id];
  barrier(CLK_LOCAL_MEM_FENCE);
  *further(out, id) = add(own + (id & 1), tile + 3 - id, in + 10);
}
