#version 450
layout(local_size_x = 256, local_size_y = 1) in;
layout(binding = 0) buffer Buffer0 { float sums[]; };
layout(binding = 1) readonly buffer Buffer1 { float values[]; };
layout(push_constant) uniform Values { uint n; };
shared float part[256];

void main() {
  uint item = gl_LocalInvocationID.x;
  float sum = 0;
  for (uint i = gl_GlobalInvocationID.x; i < n; i += gl_NumWorkGroups.x * 256) sum += values[i];
  part[item] = sum;
  for (uint step = 128; step > 0; step >>= 1) {
    barrier();
    if (item < step) part[item] += part[item + step];
  }
  if (item == 0) sums[gl_WorkGroupID.x] = part[0];
}
