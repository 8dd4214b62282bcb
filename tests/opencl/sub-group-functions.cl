// Sub-group functions, uniform and not, in one sub-group of four.
// TARGETS: opencl
// CLANG: -cl-std=CL2.0
// ITEMS: 4
// CHECK: OpExecutionMode %* SubgroupSize 4
// EXPECT: 4 2 22 12 10 1 4 10 12 280 0
__attribute__((intel_reqd_sub_group_size(4)))
kernel void test(global uint *out, global const uint *in) {
  uint id = get_sub_group_local_id(), own = in[id];
  uint values[] = {get_sub_group_size(), id, sub_group_reduce_add(own), sub_group_scan_inclusive_add(own),
                   sub_group_broadcast(own, 3), sub_group_any(own == 4) != 0, sub_group_shuffle(own, 1),
                   sub_group_shuffle_xor(own, 1), sub_group_ballot(own > 5).x, sub_group_non_uniform_reduce_mul(own), sub_group_elect()};
  sub_group_barrier(CLK_LOCAL_MEM_FENCE);
  for (int i = 0; i < 11 && id == 2; i++)
    out[i] = values[i];
}
