// Push constants are read at their scalar offsets.
// TARGETS: vulkan
// EXPECT: 1 10 13
#include "prelude.hlsli"

RWStructuredBuffer<uint> Out : register(u0);
struct Pushed { uint first; uint3 three; uint last; };
[[vk::push_constant]] Pushed Constants;

[numthreads(1, 1, 1)] void main(uint id : SV_GroupIndex) {
  Out[0] = Constants.first;
  Out[1] = Constants.three.z;
  Out[2] = Constants.last;
}
