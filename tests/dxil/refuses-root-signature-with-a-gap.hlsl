// The runtime would refuse a pipeline whose root signature leaves a resource out.
// TARGETS: dxil
// ERROR: the root signature does not bind the resource `Second`
RWStructuredBuffer<int> First : register(u0);
RWStructuredBuffer<int> Second : register(u1);

[RootSignature("UAV(u0), UAV(u1, visibility = SHADER_VISIBILITY_PIXEL)")]
[numthreads(1, 1, 1)] void main() { First[0] = Second[0]; }
