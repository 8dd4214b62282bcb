// A product of matrices, through tiles in shared memory.
RWStructuredBuffer<float> c : register(u0);
StructuredBuffer<float> a : register(t0);
StructuredBuffer<float> b : register(t1);
cbuffer Sizes : register(b0) { uint n; };
groupshared float left[16][17], right[16][17];

[numthreads(16, 16, 1)] void main(uint3 id : SV_DispatchThreadID, uint3 item : SV_GroupThreadID) {
  float sum = 0;
  for (uint t = 0; t < n; t += 16) {
    left[item.y][item.x] = a[id.y * n + t + item.x];
    right[item.y][item.x] = b[(t + item.y) * n + id.x];
    GroupMemoryBarrierWithGroupSync();
    [unroll] for (uint k = 0; k < 16; k++) sum += left[item.y][k] * right[k][item.x];
    GroupMemoryBarrierWithGroupSync();
  }
  c[id.y * n + id.x] = sum;
}
