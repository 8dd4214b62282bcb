#version 450
layout(local_size_x = 64, local_size_y = 1) in;
layout(binding = 0) buffer Buffer0 { vec4 y[]; };
layout(binding = 1) readonly buffer Buffer1 { vec4 x[]; };
layout(push_constant) uniform Values { float a; };

void main() {
  uint i = gl_GlobalInvocationID.x;
  y[i] = a * x[i] + y[i];
}
