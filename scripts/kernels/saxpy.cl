// A scaled sum of two vectors.
__attribute__((reqd_work_group_size(64, 1, 1)))
kernel void test(global float4 *y, global const float4 *x, float a) {
  size_t i = get_global_id(0);
  y[i] = a * x[i] + y[i];
}
