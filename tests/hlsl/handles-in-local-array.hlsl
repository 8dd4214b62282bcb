// A local array of resources is indexed at run time.
// TARGETS: vulkan
// EXPECT: 25 99 0 0 0 0 0 0 0 99
#include "prelude.hlsli"

RWStructuredBuffer<uint> Out : register(u0);
RWStructuredBuffer<uint> In : register(u1);

[numthreads(2, 1, 1)] void main(uint id : SV_GroupIndex) {
  RWStructuredBuffer<uint> both[2] = {In, Out};
  Out[9] = 99;
  Out[id] = both[id][8 + id];
}
