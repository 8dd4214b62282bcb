// The work-item functions, also along an axis that is only known at run time or does not exist.
// TARGETS: opencl
// CLANG: -cl-std=CL3.0
// ITEMS: 3
// EXPECT: 2 2 3 3 1 0 0 1 2 2 3 1 0 1 0
kernel void test(global uint *out, global const uint *in) {
  if (get_global_id(0) != 2)
    return;
  uint zero = in[0] - 1, four = in[1];
  uint values[] = {get_global_id(0), get_local_id(zero), get_local_size(0), get_global_size(zero), get_num_groups(0),
                   get_group_id(0), get_global_offset(0), get_work_dim(), get_global_linear_id(), get_local_linear_id(),
                   get_enqueued_local_size(0), get_local_size(four), get_global_id(four), get_num_groups(7), get_local_id(3)};
  for (int i = 0; i < 15; i++)
    out[i] = values[i];
}
