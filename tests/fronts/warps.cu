// Shuffles, votes, matches and reductions in a warp of 32. Each of the 32 lanes makes every check.
// TARGETS: opencl
// ITEMS: 32
// CHECK: OpExecutionMode*SubgroupSize 32
// EXPECT: 512
#include "checks.h"

KERNEL {
  uint lane = __nvvm_read_ptx_sreg_laneid(), half = lane < 16 ? 0xFFFF : 0xFFFF0000;
  // The last operand of a shuffle cuts the warp into segments of 8.
  HOLDS(__nvvm_shfl_sync_idx_i32(~0u, lane, 11, 0x181F) == (lane & 24) + 3);
  HOLDS(__nvvm_shfl_sync_up_i32(~0u, lane, 3, 0x1800) == (lane % 8 < 3 ? lane : lane - 3));
  HOLDS(__nvvm_shfl_sync_down_f32(~0u, lane, 3, 0x181F) == (lane % 8 > 4 ? lane : lane + 3));
  HOLDS(__nvvm_shfl_sync_bfly_i32(~0u, lane, 8, 0x181F) == (lane & 8 ? lane - 8 : lane));
  HOLDS(WORD("{ .reg .pred p; shfl.sync.up.b32 %0|p, %1, 1, 0, -1; @!p mov.u32 %0, 99; }", "r"(lane)) == (lane ? lane - 1 : 99));
  HOLDS(__nvvm_vote_ballot_sync(half, lane % 2) == (half & 0xAAAAAAAA) && WORD("activemask.b32 %0;") == ~0u);
  HOLDS(__nvvm_vote_all_sync(half, lane < 20) == (lane < 16));
  HOLDS(__nvvm_vote_any_sync(half, lane == 20) == (lane >= 16));
  HOLDS(__nvvm_vote_uni_sync(half, lane > 20) == (lane < 16));
  HOLDS(__nvvm_match_any_sync_i32(~0u, lane / 4) == 15u << (lane & 28));
  int are_alike;
  HOLDS(__nvvm_match_all_sync_i64p(half, lane < 20, &are_alike) == (lane < 16 ? half : 0) && are_alike == (lane < 16));
  HOLDS(__nvvm_redux_sync_add(lane, ~0u) == 496);
  HOLDS(__nvvm_redux_sync_min(10 - lane, half) == (lane < 16 ? -5 : -21));
  HOLDS(__nvvm_read_ptx_sreg_lanemask_lt() == (1u << lane) - 1 && WORD("mov.u32 %0, %%lanemask_gt;") == ~1u << lane);
  __nvvm_bar_warp_sync(~0u);
  HOLDS(__nvvm_bar0_popc(lane < 5) == 5);
  HOLDS(__nvvm_bar0_or(lane == 7) + __nvvm_bar0_and(lane != 7) == 1);
}
