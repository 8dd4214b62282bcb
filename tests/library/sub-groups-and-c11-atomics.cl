// OpenCL 2.0's sub-group functions and C11 atomics work, through generic pointers.
// ITEMS: 4
// TARGETS: vulkan
// CLANG: -cl-std=CL2.0
// EXPECT: 1 5 12 22 10 7 22 1 4
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
kernel void test(global uint *out, global const uint *in) {
  local atomic_uint total;
  uint id = get_sub_group_local_id(), expected = 0;
  if (id == 0) atomic_store(&total, 0);
  work_group_barrier(CLK_LOCAL_MEM_FENCE);
  out[id] = sub_group_scan_inclusive_add(in[id]);
  out[4] = sub_group_reduce_max(in[id]);
  out[5] = sub_group_broadcast(in[id], 2);
  atomic_fetch_add_explicit(&total, in[id], memory_order_relaxed);
  work_group_barrier(CLK_LOCAL_MEM_FENCE);
  out[6] = atomic_load(&total);
  atomic_compare_exchange_strong((global atomic_uint *)out + 7, &expected, 1);
  out[8] = get_sub_group_size();
}
