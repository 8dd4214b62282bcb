// Typed buffers are read, written whole and by channel, updated atomically, and measured.
// EXPECT: 19 9 13 12 7 64 -3
#include "prelude.hlsli"

RWStructuredBuffer<uint> Out : register(u0);
Buffer<float4> Colours : register(t2);
RWBuffer<float4> Canvas : register(u3);
RWBuffer<uint> Counts : register(u4);
RWBuffer<int> Signed : register(u5);

[numthreads(1, 1, 1)] void main(uint id : SV_GroupIndex) {
  Out[0] = Colours[1].z;
  Canvas[1].y = 9;
  Out[1] = Canvas[1].y;
  Out[2] = Canvas.Load(1).x;
  uint old, length;
  InterlockedAdd(Counts[2], 5u, old);
  Out[3] = Counts[2];
  Out[4] = old;
  Counts.GetDimensions(length);
  Out[5] = length;
  Signed[id] = -3;
  Out[6] = Signed[0];
}
