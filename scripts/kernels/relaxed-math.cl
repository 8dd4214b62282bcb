// Math functions. GLSL promises no more than relaxed math does.
// CLANG: -cl-fast-relaxed-math
__attribute__((reqd_work_group_size(64, 1, 1)))
kernel void test(global float *y, global const float *x, float a) {
  size_t i = get_global_id(0);
  float v = x[i];
  y[i] = fmax(pow(v, a), tanh(v)) + exp(-v) / sqrt(v + 1.0f) + atan2(v, a);
}
