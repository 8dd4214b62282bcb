// Each sampling method. A texture is 4 by 4 and holds the words of `in`, or as depths those in hundredths.
// ITEMS: 4
// EXPECT: 13 25 37 49 13 25  49 61 13 1  64 76 28 16  1 0 1  1 1 0 0  4 4 1  0 2
#include "prelude.hlsli"

typedef vector<int, 2> int2;

RWStructuredBuffer<uint> Out : register(u0);
Texture2D<float4> Picture : register(t2);
Texture2D<float> Depths : register(t3);
SamplerState Smooth : register(s4);
SamplerComparisonState Nearer : register(s5);

void put(uint at, float4 all) {
  uint4 rounded = all + 0.5f;
  Out[at] = rounded.x, Out[at + 1] = rounded.y, Out[at + 2] = rounded.z, Out[at + 3] = rounded.w;
}

[numthreads(2, 2, 1)] void main(uint3 id : SV_GroupThreadID) {
  float2 centre = 0.125f;
  float2 corner = 0.25f;
  float2 moving = centre + id.xy;
  float4 implicit = float4(Picture.Sample(Smooth, centre, int2(1, 0)).x, Picture.Sample(Smooth, centre, int2(2, 0), 0.25f).x,
                           Picture.SampleBias(Smooth, centre, 1, int2(-1, 0)).x, Picture.SampleBias(Smooth, centre, 1, int2(0, 1), 0).x);
  float nearer = Depths.SampleCmp(Nearer, centre, 0.1f, int2(0, 1));
  float farther = Depths.SampleCmp(Nearer, centre, 0.1f, 0, 0);
  float level = Picture.CalculateLevelOfDetail(Smooth, moving);
  float unclamped = Picture.CalculateLevelOfDetailUnclamped(Smooth, moving);
  if (id.x + id.y != 0) return;
  put(0, implicit);
  Out[4] = Picture.SampleGrad(Smooth, centre, centre, centre, int2(1, 0)).x + 0.5f;
  Out[5] = Picture.SampleGrad(Smooth, centre, centre, centre, int2(2, 0), 0).x + 0.5f;
  put(6, Picture.Gather(Smooth, corner));
  put(10, Picture.GatherGreen(Smooth, corner, int2(id.x + 1, id.y)));
  Out[14] = nearer;
  Out[15] = farther;
  Out[16] = Depths.SampleCmpLevelZero(Nearer, centre, 0.005f);
  put(17, Depths.GatherCmp(Nearer, corner, 0.1f));
  uint width, height, levels;
  Picture.GetDimensions(0, width, height, levels);
  put(21, float4(width, height, levels, level));
  Out[25] = unclamped + 0.5f;
}
