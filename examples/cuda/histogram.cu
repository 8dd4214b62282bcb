// Counts how often each byte occurs. A block counts in shared memory first, so that few atomics reach the device's.
// It is CUDA and HIP alike.
// FRONTS: cuda hip
// TARGETS: opencl vulkan dxil
// FLAGS: --entry histogram --workgroup-size 256,1,1
#include "prelude.h"

constexpr uint BINS = 256;

__global__ __launch_bounds__(BINS) void histogram(uint *totals, const unsigned char *bytes, uint count) {
  __shared__ uint counts[BINS];
  for (uint bin = threadIdx.x; bin < BINS; bin += blockDim.x)
    counts[bin] = 0;
  __syncthreads();

  uint index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index < count)
    atomicAdd(&counts[bytes[index]], 1);
  __syncthreads();

  for (uint bin = threadIdx.x; bin < BINS; bin += blockDim.x)
    atomicAdd(&totals[bin], counts[bin]);
}
