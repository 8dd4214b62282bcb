// A buffer's counter, which starts at 1, goes up and down.
// TARGETS: vulkan
// EXPECT: 1 2 2
#include "prelude.hlsli"

RWStructuredBuffer<uint> Out : register(u0);
RWStructuredBuffer<uint> Stack : register(u2);
StructuredBuffer<uint> In : register(t1);

[numthreads(1, 1, 1)] void main(uint id : SV_GroupIndex) {
  Out[0] = Stack.IncrementCounter() * In[0];
  Out[1] = Stack.IncrementCounter();
  Out[2] = Stack.DecrementCounter();
}
