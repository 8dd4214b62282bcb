// The members of a structured buffer lie at their scalar alignment, 16-bit ones too.
// EXPECT: 0 0 0 0 19 16 655367 16
#include "prelude.hlsli"

struct Item { uint2 pair; uint16_t low, high; uint last; };
RWStructuredBuffer<Item> Out : register(u0);
RWStructuredBuffer<Item> In : register(u1);

[numthreads(1, 1, 1)] void main(uint id : SV_GroupIndex) {
  uint count, stride;
  In.GetDimensions(count, stride);
  Out[1].pair = In[In[0].pair.x].pair.yx + 3;
  Out[1].low = 7;
  Out[1].high = In[0].last;
  Out[1].last = count;
}
