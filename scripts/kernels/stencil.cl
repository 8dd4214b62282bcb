// One step of diffusion on a grid.
__attribute__((reqd_work_group_size(16, 16, 1)))
kernel void test(global float *next, global const float *heat, int n) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x < 1 || y < 1 || x >= n - 1 || y >= n - 1) return;
  int i = y * n + x;
  next[i] = 0.6f * heat[i] + 0.1f * (heat[i - 1] + heat[i + 1] + heat[i - n] + heat[i + n]);
}
