// Clang's wrapper around the entry function has no subprogram, yet lines and variables come through.
// EXPECT: 11 54
// SHOWS: 12 sum = 11
// SHOWS: 13 sum = 18
#include "prelude.hlsli"

RWByteAddressBuffer Out : register(u0);
RWByteAddressBuffer In : register(u1);

[numthreads(1, 1, 1)] void main() {
  uint sum = In.Load<uint>(4) + In.Load<uint>(8);
  Out.Store(0, sum), sum += In.Load<uint>(8);
  Out.Store(4, 3 * sum);
}
