// Wave operations combine the four lanes of a group.
// EXPECT: 22 1 10 280 0 1 5 12 10 7 4 1 4 1 10 7 10 7 4 1 10 2 1 8 0 0 1 1
#include "prelude.hlsli"

RWStructuredBuffer<uint> Out : register(u0);
RWStructuredBuffer<uint> In : register(u1);

[numthreads(4, 1, 1)] void main(uint id : SV_GroupIndex) {
  uint x = In[id];
  Out[0] = WaveActiveSum(x);
  Out[1] = INTRINSIC(wave_active_min)(x);
  Out[2] = INTRINSIC(wave_active_max)((float)x);
  Out[3] = INTRINSIC(wave_active_product)(x);
  Out[4 + id] = INTRINSIC(wave_prefix_sum)(x);
  Out[8 + id] = INTRINSIC(wave_read_lane_at)(x, 3 - INTRINSIC(wave_get_lane_index)());
  Out[12 + id] = INTRINSIC(quad_read_across_x)(x);
  Out[16 + id] = INTRINSIC(quad_read_across_diagonal)(x);
  Out[20] = INTRINSIC(wave_active_ballot)(x % 2 == 0).x;
  Out[21] = WaveActiveCountBits(x > 5);
  Out[22] = INTRINSIC(wave_active_any_true)(x == 7) && !INTRINSIC(wave_active_all_true)(x > 1) && !INTRINSIC(wave_active_all_equal)(x);
  Out[23] = INTRINSIC(wave_active_bit_xor)(x);
  Out[24 + id] = INTRINSIC(wave_prefix_count_bits)(x % 2 == 0);
}
