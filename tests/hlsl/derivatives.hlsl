// A compute shader takes derivatives within quads, which in a row are four work-items in turn.
// ITEMS: 4
// EXPECT: 15 15 51 51  48 84 48 84  15 48 15 48  15 48 15 48
#include "prelude.hlsli"

RWStructuredBuffer<uint> Out : register(u0);
RWStructuredBuffer<uint> In : register(u1);

[numthreads(4, 1, 1)] void main(uint id : SV_GroupIndex) {
  float square = In[id] * In[id];
  Out[id] = INTRINSIC(elementwise_ddx_fine)(square);
  Out[4 + id] = INTRINSIC(elementwise_ddy_fine)(square);
  // A coarse one may take either row or column, so these are the same in both.
  float2 plane = float2(15 * (id & 1), 24 * (id & 2));
  float2 slopes = INTRINSIC(elementwise_ddx_coarse)(plane) + INTRINSIC(elementwise_ddy_coarse)(plane);
  Out[8 + 2 * id] = slopes.x;
  Out[9 + 2 * id] = slopes.y;
}
