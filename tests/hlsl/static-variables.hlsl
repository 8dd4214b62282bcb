// Each work-item has its own copy of a static variable, which starts at its initializer.
// EXPECT: 36 39
#include "prelude.hlsli"

RWStructuredBuffer<uint> Out : register(u0);
RWStructuredBuffer<uint> In : register(u1);
static uint Table[2] = {10, 20}, Count = 5;

[numthreads(2, 1, 1)] void main(uint id : SV_GroupIndex) {
  Table[id] += In[id];
  Count += Table[0] + Table[1];
  Out[id] = Count;
}
