// Inverts single bytes.
__attribute__((reqd_work_group_size(64, 1, 1)))
kernel void test(global uchar *negative, global const uchar *positive) {
  size_t i = get_global_id(0);
  negative[i] = 255 - positive[i];
}
