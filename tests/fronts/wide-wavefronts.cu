// A kernel asks for the lanes of the chip that it was built for, and only if it uses them.
// FRONTS: hip
// CLANG: -mwavefrontsize64
// TARGETS: opencl
// CHECK: OpEntryPoint*"plain"
// CHECK: OpExecutionMode*SubgroupSize 64
// CHECK-NOT: SubgroupSize
// ITEMS: 64
// EXPECT: 0x55555555 0x55555555 63
#include "checks.h"

__device__ __attribute__((noinline)) ulong evens() { return __builtin_amdgcn_ballot_w64(threadIdx.x % 2 == 0); }

extern "C" __global__ void plain(uint *out) { out[threadIdx.x] = 1; }

KERNEL {
  *(ulong *)out = evens();
  out[2] = __builtin_amdgcn_readlane(__builtin_amdgcn_mbcnt_hi(~0u, __builtin_amdgcn_mbcnt_lo(~0u, 0)), 63);
}
