// A sum for each group.
__attribute__((reqd_work_group_size(256, 1, 1)))
kernel void test(global float *sums, global const float *values, uint n) {
  local float part[256];
  uint item = get_local_id(0);
  float sum = 0;
  for (uint i = get_global_id(0); i < n; i += get_global_size(0)) sum += values[i];
  part[item] = sum;
  for (uint step = 128; step > 0; step >>= 1) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < step) part[item] += part[item + step];
  }
  if (item == 0) sums[get_group_id(0)] = part[0];
}
