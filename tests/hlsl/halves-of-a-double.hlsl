// A double is taken apart into two words, and put together from them.
// EXPECT: 0 0x40120000 14
#include "prelude.hlsli"

__attribute__((clang_builtin_alias(__builtin_hlsl_elementwise_splitdouble))) void asuint(double, out uint, out uint);

RWStructuredBuffer<uint> Out : register(u0);
RWStructuredBuffer<uint> In : register(u1);

[numthreads(1, 1, 1)] void main() {
  uint low, high;
  asuint(double(In[1]) + 0.5L, low, high);
  Out[0] = low;
  Out[1] = high;
  Out[2] = uint(__builtin_hlsl_asdouble(In[0] - 1, 0x40000000u) * double(In[2]));
}
