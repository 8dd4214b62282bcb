#version 450
layout(local_size_x = 64, local_size_y = 1) in;
layout(binding = 0) buffer Buffer0 { uint bright[]; };
layout(binding = 1) readonly buffer Buffer1 { uint dark[]; };
layout(push_constant) uniform Values { float gain; };

void main() {
  uint i = gl_GlobalInvocationID.x;
  uvec4 pixel = uvec4(dark[i]) >> uvec4(0, 8, 16, 24) & 255u;
  pixel = uvec4(clamp(vec4(pixel) * gain, 0, 255));
  bright[i] = pixel.x | pixel.y << 8 | pixel.z << 16 | pixel.w << 24;
}
