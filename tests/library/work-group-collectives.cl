// Each word counts the work-items that got one function right. So large a group takes two turns in shared memory.
// ITEMS: 300
// CLANG: -cl-std=CL2.0
// EXPECT: 300 300 300 300 300 300 300
#define RIGHT(holds) atomic_add(out++, (holds))

kernel void test(global uint *out, global const uint *in) {
  uint id = get_local_id(0), one = in[0];
  RIGHT(work_group_reduce_add(id * one) == 299 * 150);
  RIGHT(work_group_scan_inclusive_add((long)id << 32) == (long)(id * (id + 1) / 2) << 32);
  RIGHT(work_group_scan_exclusive_min(-(int)id) == (id ? 1 - (int)id : INT_MAX));
  RIGHT(work_group_reduce_max((float)(id % 277)) == 276);
  RIGHT(work_group_broadcast(id * 2, 280 + one) == 562);
  RIGHT(work_group_any(id == 299) != 0);
  RIGHT(work_group_all(id != 257) == 0);
}
