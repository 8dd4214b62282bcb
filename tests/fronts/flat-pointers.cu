// One function takes pointers to private, shared, global and constant memory, and one pointer leads to two of them.
// FRONTS: cuda hip hip-amd-spirv hip-spirv
// ITEMS: 4
// EXPECT: 1131 1272 1393 1534
#include "checks.h"

struct Pair { uint first, second, padding[6]; };
__constant__ uint hundreds[4] = {100, 200, 300, 400};

__device__ __attribute__((noinline)) uint read(const uint *word) { return *word; }
__device__ __attribute__((noinline)) uint spoil(Pair copy) { return copy.first += copy.second; }

KERNEL {
  __shared__ uint tens[4];
  uint item = threadIdx.x, own = 1000;
  tens[item] = 10 * in[item];
  __syncthreads();
  Pair pair = {item, 1};
  uint *mixed = item % 2 ? &tens[item] : &in[item];
  spoil(pair);
  out[item] = read(&own) + read(&hundreds[item]) + read(&tens[item]) + spoil(pair) + (read(mixed) == in[item] ? 20 : 30);
}
