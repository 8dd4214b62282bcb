#version 450
layout(local_size_x = 64, local_size_y = 1) in;
layout(binding = 0) buffer Buffer0 { float y[]; };
layout(binding = 1) readonly buffer Buffer1 { float x[]; };
layout(push_constant) uniform Values { float a; };

void main() {
  uint i = gl_GlobalInvocationID.x;
  float v = x[i];
  y[i] = max(pow(v, a), tanh(v)) + exp(-v) / sqrt(v + 1) + atan(v, a);
}
