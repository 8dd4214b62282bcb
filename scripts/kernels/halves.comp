#version 450
#extension GL_EXT_shader_16bit_storage : require
layout(local_size_x = 64, local_size_y = 1) in;
layout(binding = 0) buffer Buffer0 { f16vec4 y[]; };
layout(binding = 1) readonly buffer Buffer1 { f16vec4 x[]; };
layout(push_constant) uniform Values { float a; };

void main() {
  uint i = gl_GlobalInvocationID.x;
  y[i] = f16vec4(a * vec4(x[i]) + vec4(y[i]));
}
