// A loop with two exits, in which the lanes of a wave part.
RWStructuredBuffer<uint> counts : register(u0);
cbuffer View : register(b0) { float2 corner; float pitch; uint width; uint limit; };

[numthreads(8, 8, 1)] void main(uint3 id : SV_DispatchThreadID) {
  float2 c = corner + float2(id.x, id.y) * pitch, z = c;
  uint count = 0;
  for (; count < limit; count++) {
    if (z.x * z.x + z.y * z.y > 4) break;
    z = float2(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;
  }
  counts[id.y * width + id.x] = count;
}
