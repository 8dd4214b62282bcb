// A load can say whether its part of a tiled buffer is mapped.
// TARGETS: dxil
// CHECK: extractvalue %dx.types.ResRet.f32 *, 4
// CHECK-NEXT: @dx.op.checkAccessFullyMapped.i32(i32 71,
// CHECK: extractvalue %dx.types.ResRet.i32 *, 4
// CHECK-NEXT: @dx.op.checkAccessFullyMapped.i32(i32 71,
#include "prelude.hlsli"

RWStructuredBuffer<uint> Out : register(u0);
RWBuffer<float4> Typed : register(u1);
StructuredBuffer<uint3> Structured : register(t0);
ByteAddressBuffer Raw : register(t1);

[numthreads(1, 1, 1)] void main(uint id : SV_GroupIndex) {
  uint first, second, third;
  Out[0] = Typed.Load(id, first).y;
  Out[1] = Structured.Load(id, second).z;
  Out[2] = Raw.Load(4 * id, third);
  Out[3] = first + 2 * second + 4 * third;
}
