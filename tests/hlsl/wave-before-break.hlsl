// A wave operation before a `break` sees the lanes that leave in that turn; one after the loop sees all.
// TARGETS: vulkan
// EXPECT: 5 5 17 17 22 22 22 22
#include "prelude.hlsli"

RWStructuredBuffer<uint> Out : register(u0);
RWStructuredBuffer<uint> In : register(u1);

[numthreads(4, 1, 1)] void main(uint id : SV_GroupIndex) {
  for (uint turn = 0;; turn++) {
    if (turn * In[0] == id / 2) {
      Out[id] = WaveActiveSum(In[id]);
      break;
    }
  }
  Out[4 + id] = WaveActiveSum(In[id]);
}
