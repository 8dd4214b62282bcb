#version 450
layout(local_size_x = 16, local_size_y = 16) in;
layout(binding = 0) buffer Buffer0 { float next[]; };
layout(binding = 1) readonly buffer Buffer1 { float heat[]; };
layout(push_constant) uniform Values { int n; };

void main() {
  int x = int(gl_GlobalInvocationID.x), y = int(gl_GlobalInvocationID.y);
  if (x < 1 || y < 1 || x >= n - 1 || y >= n - 1) return;
  int i = y * n + x;
  next[i] = 0.6f * heat[i] + 0.1f * (heat[i - 1] + heat[i + 1] + heat[i - n] + heat[i + n]);
}
