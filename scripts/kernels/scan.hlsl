// Running sums within each group.
RWStructuredBuffer<uint> values : register(u0);
groupshared uint sums[2][256];

[numthreads(256, 1, 1)] void main(uint3 id : SV_DispatchThreadID, uint item : SV_GroupIndex) {
  uint side = 0;
  sums[0][item] = values[id.x];
  for (uint step = 1; step < 256; step *= 2) {
    GroupMemoryBarrierWithGroupSync();
    uint sum = sums[side][item];
    if (item >= step) sum += sums[side][item - step];
    side ^= 1;
    sums[side][item] = sum;
  }
  values[id.x] = sums[side][item];
}
