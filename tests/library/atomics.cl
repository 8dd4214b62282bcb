// Atomic functions from sixteen work-items all count, in local and in global memory.
// ITEMS: 16
// EXPECT: 0xfffffff4 1 33 65535 0xfffffff0 46
kernel void test(global uint *out, global const uint *in) {
  local int least, swapped;
  local float real;
  uint id = get_local_id(0);
  if (id == 0) least = 5, swapped = 0, real = 1.5f;
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_min(&least, 3 - (int)id);
  atomic_add(out + 1, atomic_cmpxchg(&swapped, 0, 9) == 0);
  atomic_add(out + 2, (uint)(2 * atomic_xchg(&real, 1.0f)));
  atomic_or(out + 3, 1 << id);
  atomic_dec(out + 4);
  atomic_max(out + 5, in[id]);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (id == 0) out[0] = least;
}
