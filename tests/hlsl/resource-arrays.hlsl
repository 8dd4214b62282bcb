// Arrays of buffers, with and without a bound, are indexed by constants and by variables.
// EXPECT: 2004 1007 3001 5
#include "prelude.hlsli"

RWStructuredBuffer<uint> Out : register(u0);
StructuredBuffer<uint> Three[3] : register(t2);
RWStructuredBuffer<uint> Endless[] : register(u0, space1);

[numthreads(1, 1, 1)] void main(uint id : SV_GroupIndex) {
  Out[0] = Three[2][1];
  Out[1] = Three[Three[0][0]][2];
  Out[2] = Endless[id + 3][0];
  Endless[id + 1][4] = 5;
  Out[3] = Endless[1][4];
}
