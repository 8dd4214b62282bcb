// A member of a structured buffer is an element and a byte in it, with no division, even at an index of its own.
// TARGETS: dxil
// EXPECT: 0 0 0 0 0 0 0 22 0 28
// CHECK-NOT: udiv
// CHECK-NOT: urem
#include "../hlsl/prelude.hlsli"

struct Item { uint first; uint rest[4]; };
RWStructuredBuffer<Item> Out : register(u0);
RWStructuredBuffer<Item> In : register(u1);

[numthreads(1, 1, 1)] void main() {
  uint one = In[0].first;
  Out[one].rest[one] = In[1].rest[one];
  Out[one].rest[3] = In[one].rest[In[0].rest[0] - 1];
}
