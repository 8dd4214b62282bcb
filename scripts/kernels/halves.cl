// A scaled sum of two vectors that are stored as halves.
__attribute__((reqd_work_group_size(64, 1, 1)))
kernel void test(global half *y, global const half *x, float a) {
  size_t i = get_global_id(0);
  vstore_half4(a * vload_half4(i, x) + vload_half4(i, y), i, y);
}
