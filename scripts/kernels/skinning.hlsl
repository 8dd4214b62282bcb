// Arrays inside of a structured buffer and of a constant buffer, indexed at run time.
struct Vertex { float4 position; uint count; uint bones[4]; float weights[4]; };
RWStructuredBuffer<float4> skinned : register(u0);
StructuredBuffer<Vertex> vertices : register(t0);
cbuffer Skeleton : register(b0) { float4 scales[64]; float4 shifts[64]; };

[numthreads(64, 1, 1)] void main(uint3 id : SV_DispatchThreadID) {
  float4 position = vertices[id.x].position, sum = 0;
  for (uint i = 0; i < vertices[id.x].count; i++) {
    uint bone = vertices[id.x].bones[i];
    sum += (position * scales[bone] + shifts[bone]) * vertices[id.x].weights[i];
  }
  skinned[id.x] = sum;
}
