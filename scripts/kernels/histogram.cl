// Counts bytes, first in shared memory.
__attribute__((reqd_work_group_size(256, 1, 1)))
kernel void test(global uint *counts, global const uchar *bytes, uint n) {
  local uint bins[256];
  uint item = get_local_id(0);
  bins[item] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint i = get_global_id(0); i < n; i += get_global_size(0)) atomic_inc(&bins[bytes[i]]);
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_add(&counts[item], bins[item]);
}
