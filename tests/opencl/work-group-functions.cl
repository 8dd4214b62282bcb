// Reductions, scans, votes and broadcasts over a work-group.
// TARGETS: opencl
// CLANG: -cl-std=CL2.0
// ITEMS: 4
// EXPECT: 22 12 5 -10 0xFFFFFFFF 10.0f 1 0 4 10
kernel void test(global uint *out, global const uint *in) {
  uint id = get_local_id(0), own = in[id];
  uint values[] = {work_group_reduce_add(own), work_group_scan_inclusive_add(own), work_group_scan_exclusive_add(own),
                   work_group_reduce_min(-(int)own), work_group_reduce_max(-own), as_uint(work_group_reduce_max((float)own)),
                   work_group_any(own == 7) != 0, work_group_all(own == 7), work_group_broadcast(own, 1), work_group_broadcast(own, 3, 0)};
  work_group_barrier(CLK_GLOBAL_MEM_FENCE, memory_scope_device);
  for (int i = 0; i < 10 && id == 2; i++)
    out[i] = values[i];
}
