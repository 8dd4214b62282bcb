// A resource without a register takes the lowest that is free.
// EXPECT: 16
#include "prelude.hlsli"

RWStructuredBuffer<uint> In;
RWStructuredBuffer<uint> Out : register(u0);

[numthreads(1, 1, 1)] void main(uint id : SV_GroupIndex) {
  Out[0] = In[5];
}
