// Lanes that fall into a case run it together with those that jump there.
// TARGETS: vulkan
// EXPECT: 3 3 3 0 1
#include "prelude.hlsli"

RWStructuredBuffer<uint> Out : register(u0);
RWStructuredBuffer<uint> In : register(u1);

[numthreads(4, 1, 1)] void main(uint id : SV_GroupIndex) {
  switch (id) {
  case 0: Out[4] = WaveActiveCountBits(true);
  case 1:
  case 2: Out[id] = WaveActiveCountBits(true);
  }
}
