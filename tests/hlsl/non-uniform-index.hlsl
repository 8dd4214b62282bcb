// Each lane picks its own member of an array of buffers.
// EXPECT: 1 1004 2007 10
#include "prelude.hlsli"

RWStructuredBuffer<uint> Out : register(u0);
StructuredBuffer<uint> Three[3] : register(t2);

[numthreads(4, 1, 1)] void main(uint id : SV_GroupIndex) {
  Out[id] = Three[NonUniformResourceIndex(id % 3)][id];
}
