// Atomic updates from every work-item count, and give back the old values.
// EXPECT: 92 255 28
#include "prelude.hlsli"

RWStructuredBuffer<uint> Out : register(u0);
RWStructuredBuffer<uint> In : register(u1);
groupshared uint Total, Tickets;

[numthreads(8, 1, 1)] void main(uint id : SV_GroupIndex) {
  if (id == 0) Total = Tickets = 0;
  GroupMemoryBarrierWithGroupSync();
  uint ticket;
  InterlockedAdd(Total, In[id]);
  InterlockedAdd(Tickets, 1u, ticket);
  InterlockedOr(Out[1], 1u << ticket);
  InterlockedAdd(Out[2], ticket);
  DeviceMemoryBarrier();
  GroupMemoryBarrierWithGroupSync();
  Out[0] = Total;
}
