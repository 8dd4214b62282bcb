// A barrier makes buffers coherent, but the validator allows that of none with a counter.
// TARGETS: dxil
// CHECK: !"List", * i32 12, i1 false, i1 true, i1 false
// CHECK: !"Plain", * i32 12, i1 true, i1 false, i1 false
#include "../hlsl/prelude.hlsli"

RWStructuredBuffer<uint> List : register(u0);
RWStructuredBuffer<uint> Plain : register(u1);

[numthreads(8, 1, 1)] void main(uint id : SV_GroupIndex) {
  List[List.IncrementCounter()] = Plain[id] = id;
  AllMemoryBarrierWithGroupSync();
}
