// A raw buffer is addressed in bytes, with any type, and knows its size.
// EXPECT: 7 10 0x40200000 256 13 16
#include "prelude.hlsli"

RWByteAddressBuffer Out : register(u0);
RWByteAddressBuffer In : register(u1);

[numthreads(1, 1, 1)] void main(uint id : SV_GroupIndex) {
  Out.Store<uint2>(0, In.Load<uint2>(8));
  Out.Store<float>(4 + In.Load<uint>(4), 2.5f);
  uint bytes;
  In.GetDimensions(bytes);
  Out.Store(12, bytes);
  Out.Store<uint64_t>(16, In.Load<uint64_t>(16));
}
