// An array is 4 by 2 with 2 layers, and a plain texture 4 by 4.
// EXPECT: 160 133 109 42 44 9
#include "prelude.hlsli"

RWStructuredBuffer<uint> Out : register(u0);
Texture2DArray<vector<int, 4>> Numbers : register(t2);
Texture2DArray<float4> Layers : register(t3);
SamplerState Smooth : register(s4);
RWTexture2D<uint> Counts : register(u5);

[numthreads(1, 1, 1)] void main(uint id : SV_GroupIndex) {
  Out[0] = Numbers.Load(vector<int, 4>(0, 0, 1, 0), vector<int, 2>(1, 1)).y;
  Out[1] = Numbers[uint3(3, id, 1)].x;
  Out[2] = Layers.SampleLevel(Smooth, float3(0.375f, 0.25f, 1), 0).x + 0.5f;
  uint width, height;
  Layers.GetDimensions(width, height);
  Out[3] = 10 * width + height;
  Counts.GetDimensions(width, height);
  Out[4] = 10 * width + height;
  Counts[uint2(1, id)] += 5;
  Out[5] = Counts[uint2(1, 0)];
}
