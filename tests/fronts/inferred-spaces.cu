// Each pointer leads into one space, through calls and slots, so OpenCL needs no generic ones. Variables still show them.
// FRONTS: cuda hip
// CLANG: -O0
// TARGETS: opencl
// CHECK-NOT: GenericPointer
// EXPECT: 11
// SHOWS: 15 source = in
#include "checks.h"

__device__ uint *next(uint *word) { return word + 1; }

__device__ void add(uint *sum, const uint *source) {
  const uint *second = source + 1;
  if (second != nullptr)
    *sum = *second + source[2];
}

KERNEL {
  __shared__ uint sums[2];
  add(next(sums), in);
  out[0] = sums[1];
}
