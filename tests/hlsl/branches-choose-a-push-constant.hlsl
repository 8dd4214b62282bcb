// The optimiser joins the two reads, but an index into push constants must be the same in all lanes.
// CLANG: -O2
// TARGETS: vulkan
// ITEMS: 4
// EXPECT: 1 4 1 4 9
// CHECK: OpSelect
#include "prelude.hlsli"

struct Pair { uint even, odd; };
[[vk::push_constant]] Pair pair;
RWStructuredBuffer<uint> Out : register(u0);

[numthreads(4, 1, 1)] void main(uint id : SV_GroupIndex) {
  uint word;
  if (id & 1) { Out[4] = 9; word = pair.odd; } else word = pair.even;
  Out[id] = word;
}
