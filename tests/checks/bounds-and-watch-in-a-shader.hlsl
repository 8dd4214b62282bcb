// A shader's buffers and shared arrays are checked, and its variables watched.
#include "../hlsl/prelude.hlsli"
RWStructuredBuffer<uint> Out : register(u0);
RWStructuredBuffer<uint> In : register(u1), Others[3] : register(u2);
groupshared uint Tile[4];
[numthreads(1, 1, 1)] void main(uint id : SV_GroupIndex) {
  uint far = In[21];
  Tile[In[1]] = 1;
  Out[0] = In[far] + Others[2][0];
}
// FLAGS: --check bounds --watch far
// EXPECT: 2001
// PRINTS-JUST: shader.hlsl:7: far = 64
// PRINTS-JUST: shader.hlsl:8:*: out of bounds: write of 4 bytes at offset 16 of `Tile`, which has 16 bytes, *
// PRINTS-JUST: shader.hlsl:9:*: out of bounds: read of 4 bytes at offset 256 of `In`, which has 256 bytes, *
