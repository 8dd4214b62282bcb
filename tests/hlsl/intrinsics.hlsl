// The intrinsics that are written out give the right values.
// EXPECT: 102 3 1 17408 7 0xffffffff 25 12 6 1 102 9
#include "prelude.hlsli"

RWStructuredBuffer<uint> Out : register(u0);
RWStructuredBuffer<uint> In : register(u1);

[numthreads(1, 1, 1)] void main(uint id : SV_GroupIndex) {
  float3 a = float3(In[1], In[2], In[3]), b = float3(In[0], In[1], In[2]);
  Out[0] = INTRINSIC(dot)(a, b);
  Out[1] = firstbithigh(In[3]);
  Out[2] = INTRINSIC(elementwise_firstbitlow)(In[3]);
  Out[3] = INTRINSIC(elementwise_f32tof16)(a.x);
  Out[4] = INTRINSIC(elementwise_f16tof32)(0x4700 * In[0]);
  Out[5] = INTRINSIC(elementwise_sign)(b.x - a.x);
  Out[6] = INTRINSIC(elementwise_frac)(-a.y / 4) * 100;
  Out[7] = INTRINSIC(lerp)(a.x, 20.0f, 0.5f);
  Out[8] = INTRINSIC(elementwise_clamp)(In[3], 2u, 6u);
  Out[9] = INTRINSIC(elementwise_saturate)(a.z);
  Out[10] = INTRINSIC(dot4add_i8packed)(0x02FFu * In[0], 0x0304u, 100);
  Out[11] = INTRINSIC(crossf32)(a, b).z;
}
