#version 450
layout(local_size_x = 16, local_size_y = 16) in;
layout(binding = 0) buffer Buffer0 { float c[]; };
layout(binding = 1) readonly buffer Buffer1 { float a[]; };
layout(binding = 2) readonly buffer Buffer2 { float b[]; };
layout(push_constant) uniform Values { int n; };
shared float left[16][16], right[16][16];

void main() {
  int x = int(gl_LocalInvocationID.x), y = int(gl_LocalInvocationID.y);
  int column = int(gl_GlobalInvocationID.x), row = int(gl_GlobalInvocationID.y);
  float sum = 0;
  for (int t = 0; t < n; t += 16) {
    left[y][x] = a[row * n + t + x];
    right[y][x] = b[(t + y) * n + column];
    barrier();
    for (int k = 0; k < 16; k++) sum += left[y][k] * right[k][x];
    barrier();
  }
  c[row * n + column] = sum;
}
