// The host overrides the defaults of specialisation constants.
// TARGETS: vulkan
// EXPECT: 7 1 12
#include "prelude.hlsli"

RWStructuredBuffer<uint> Out : register(u0);
[[vk::constant_id(7)]] const uint Count = 100;
[[vk::constant_id(1)]] const bool IsOn = false;
[[vk::constant_id(12)]] const int Signed = 5;

[numthreads(1, 1, 1)] void main(uint id : SV_GroupIndex) {
  Out[0] = Count;
  Out[1] = IsOn;
  Out[2] = Signed;
}
