// PTX's loads, stores and atomics, with predicates, and with addresses in shared memory that have 32 bits.
// CLANG: -O2
// EXPECT: 10
#include "checks.h"

KERNEL {
  __shared__ __attribute__((aligned(16))) uint tile[8];
  uint short_address = (uint)(ulong)(__attribute__((address_space(3))) uint *)tile;
  uint first, second;
  asm volatile("ld.global.nc.L1::evict_last.v2.u32 {%0, %1}, [%2 + 8];" : "=r"(first), "=r"(second) : "l"(in));
  HOLDS(first == 7 && second == 10);
  asm volatile("st.shared.v2.b32 [%0], {%1, 0xF0};" :: "r"(short_address + 8 * in[0]), R(5) : "memory");
  HOLDS(tile[2] == 5 && WORD("ld.volatile.shared.s8 %0, [%1+12];", "r"(short_address)) == -16u);
  // The access that is predicated off would be far out of bounds.
  HOLDS(WORD("{ .reg .pred p; setp.eq.u32 p, %2, 0; mov.u32 %0, 9; @p ld.u32 %0, [%1]; }", "l"(in + (1 << 28)), R(1)) == 9);
  HOLDS(WORD("{ .reg .u64 a; cvta.to.global.u64 a, %1; ld.acquire.gpu.global.u32 %0, [a+4]; }", "l"(in)) == 4);

  HOLDS(WORD("atom.acq_rel.cta.inc.u32 %0, [%1], 5;", "l"(&tile[2]) : "memory") == 5 && tile[2] == 0);
  HOLDS(WORD("atom.cas.b32 %0, [%1], 0, -3;", "l"(&tile[2]) : "memory") == 0 && tile[2] == -3u);
  asm volatile("red.relaxed.gpu.global.min.s32 [%0], -2; fence.sc.gpu; membar.cta;" :: "l"(&in[9]) : "memory");
  HOLDS(in[9] == -2u && __nvvm_atom_cta_xchg_gen_i((int *)&in[9], 0x40000000) == -2);
  HOLDS(FLOAT("atom.global.add.f32 %0, [%1], %2;", "l"(&in[9]), F(1) : "memory") == 2 && in[9] == 0x40400000);
  HOLDS(__nvvm_isspacep_shared(in[0] ? tile : in) && __nvvm_isspacep_global(in) && !__nvvm_isspacep_local(in));

  asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2; cp.async.wait_all;" :: "r"(short_address), "l"(in), R(8) : "memory");
  HOLDS(tile[1] == 4 && tile[2] == 0 && tile[3] == 0);
}
