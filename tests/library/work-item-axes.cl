// The work-item functions take an axis that is not constant, even one past the last.
// ITEMS: 4
// EXPECT: 40 10 10 10 0 0 0 3
kernel void test(global uint *out, global const uint *in) {
  uint axis = get_local_id(0);
  out[axis] = get_local_id(axis) + 10 * get_local_size(axis) + 100 * get_group_id(axis) + 1000 * get_global_offset(axis);
  out[4 + axis] = get_global_id(3 - axis);
}
