#version 450
#extension GL_EXT_shader_8bit_storage : require
layout(local_size_x = 64, local_size_y = 1) in;
layout(binding = 0) buffer Buffer0 { uint8_t negative[]; };
layout(binding = 1) readonly buffer Buffer1 { uint8_t positive[]; };

void main() {
  uint i = gl_GlobalInvocationID.x;
  negative[i] = uint8_t(255 - uint(positive[i]));
}
