#version 450
#extension GL_EXT_shader_8bit_storage : require
layout(local_size_x = 256, local_size_y = 1) in;
layout(binding = 0) buffer Buffer0 { uint counts[]; };
layout(binding = 1) readonly buffer Buffer1 { uint8_t bytes[]; };
layout(push_constant) uniform Values { uint n; };
shared uint bins[256];

void main() {
  uint item = gl_LocalInvocationID.x;
  bins[item] = 0;
  barrier();
  for (uint i = gl_GlobalInvocationID.x; i < n; i += gl_NumWorkGroups.x * 256) atomicAdd(bins[uint(bytes[i])], 1);
  barrier();
  atomicAdd(counts[item], bins[item]);
}
