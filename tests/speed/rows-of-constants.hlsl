// A vector in a constant buffer is read with its row, once.
// TARGETS: dxil
// CLANG: -O2
// CHECK: cbufferLoadLegacy.i32(i32 59
// CHECK-NEXT: , 1
// CHECK-NEXT: , 2
// CHECK-NEXT: , 3
// CHECK-NOT: cbufferLoadLegacy.i32(i32 59
#include "../hlsl/prelude.hlsli"

RWStructuredBuffer<uint3> Out : register(u0);
cbuffer Constants : register(b2) { uint skipped; uint3 lanes; };

[numthreads(1, 1, 1)] void main() {
  Out[0] = lanes;
}
