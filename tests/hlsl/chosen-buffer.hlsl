// A handle that is picked at run time reaches the buffer that it names.
// EXPECT: 25 99 31 0 0 0 0 0 0 99
#include "prelude.hlsli"

RWStructuredBuffer<uint> Out : register(u0);
RWStructuredBuffer<uint> In : register(u1);
uint read(RWStructuredBuffer<uint> buffer, uint index) { return buffer[index]; }

[numthreads(3, 1, 1)] void main(uint id : SV_GroupIndex) {
  Out[9] = 99;
  Out[id] = id & 1 ? read(Out, 8 + id) : read(In, 8 + id);
}
