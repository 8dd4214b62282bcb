// Textures are loaded, sampled at a level, and stored.
// EXPECT: 112 70 37 8
#include "prelude.hlsli"

RWStructuredBuffer<uint> Out : register(u0);
Texture2D<float4> Picture : register(t2);
SamplerState Smooth : register(s3);
RWTexture2D<float4> Canvas : register(u4);

[numthreads(1, 1, 1)] void main(uint id : SV_GroupIndex) {
  Out[0] = Picture.Load(int3(1, 2, 0)).y;
  Out[1] = Picture.SampleLevel(Smooth, float2(0.25f, 0.125f), 0).x * 10 + 0.5f;
  Out[2] = Picture[uint2(3, id)].x;
  Canvas[uint2(2, id + 1)] = float4(5, 6, 7, 8);
  Out[3] = Canvas[uint2(2, 1)].w;
}
