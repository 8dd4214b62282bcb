// The members of constant buffers lie in rows of 16 bytes, and an array in one is indexed at run time.
// EXPECT: 1001 13 25 40 43 4
#include "prelude.hlsli"

RWStructuredBuffer<uint> Out : register(u0);
struct Pair { uint first, second; };
cbuffer Settings : register(b2) { uint Scalar; uint3 Three; uint Rows[2]; Pair Both; uint16_t Small; }
ConstantBuffer<Pair> Other : register(b3);

[numthreads(2, 1, 1)] void main(uint id : SV_GroupIndex) {
  Out[0] = Scalar + Three.z * 100;
  Out[1 + id] = Rows[id];
  Out[3] = Both.second;
  Out[4] = Small;
  Out[5] = Other.second;
}
