// Clang can leave every layout to the back end, with `llvm.structured.gep` and `llvm.structured.alloca`.
// CLANG: -fexperimental-logical-pointer
// EXPECT: 40 3
#include "prelude.hlsli"

struct Item { uint count; uint parts[3]; };
RWStructuredBuffer<uint> Out : register(u0);
RWStructuredBuffer<Item> In : register(u1);

[numthreads(1, 1, 1)] void main() {
  Item items[2];
  uint one = In[0].count;
  items[one].parts[one + 1] = In[3].parts[one - 1];
  items[0].count = 3;
  Out[0] = items[1].parts[2];
  Out[1] = items[one - 1].count;
}
