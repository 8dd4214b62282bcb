// Halves, doubles, and 16-bit and 64-bit integers compute, in shared memory too.
// EXPECT: 25 3221225472 12 34465
#include "prelude.hlsli"

RWStructuredBuffer<uint> Out : register(u0);
RWStructuredBuffer<uint> In : register(u1);
groupshared uint64_t Total;
groupshared uint16_t Small[2];

[numthreads(2, 1, 1)] void main(uint id : SV_GroupIndex) {
  if (id == 0) Total = 0;
  Small[id] = (uint16_t)In[3] * (uint16_t)(10000 * id) + (uint16_t)(1 - id);
  GroupMemoryBarrierWithGroupSync();
  InterlockedAdd(Total, (uint64_t)In[1] << (32 + id));
  GroupMemoryBarrierWithGroupSync();
  Out[0] = (half)In[3] * (half)2.5;
  Out[1] = (double)In[2] * 1073741824.0 - 4294967296.0;
  Out[2] = Total >> 32;
  Out[3] = (uint)Small[0] + Small[1];
}
