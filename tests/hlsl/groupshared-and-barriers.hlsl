// Work-items read what others wrote before a barrier, in shared memory and in a buffer.
// EXPECT: 444 738 1032 1326 1620 1914 2208 102 1 4 7 10 13 16 19 22
#include "prelude.hlsli"

RWStructuredBuffer<uint> Out : register(u0);
RWStructuredBuffer<uint> In : register(u1);
struct Cell { uint unused; float weight; };
groupshared Cell Tile[8];

[numthreads(8, 1, 1)] void main(uint id : SV_GroupIndex) {
  Tile[id].weight = In[id] * 2;
  Out[8 + id] = In[id];
  AllMemoryBarrierWithGroupSync();
  Out[id] = (uint)Tile[7 - id].weight + Out[8 + (id + 1) % 8] * 100;
}
