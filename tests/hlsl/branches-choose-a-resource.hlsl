// The optimiser joins the two reads, and each lane must still read its own buffer.
// CLANG: -O2
// TARGETS: vulkan
// ITEMS: 4
// EXPECT: 1 1004 7 1010
// CHECK: NonUniform
#include "prelude.hlsli"

RWStructuredBuffer<uint> Out : register(u0);
StructuredBuffer<uint> Pair[2] : register(t2);

[numthreads(4, 1, 1)] void main(uint id : SV_GroupIndex) {
  uint word;
  if (id & 1) word = Pair[1][id]; else word = Pair[0][id];
  Out[id] = word;
}
