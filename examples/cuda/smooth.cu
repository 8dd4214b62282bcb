// Replaces each sample by the mean of it and its two neighbours. It has a bug, which `--check bounds` finds.
#include "prelude.h"

constexpr uint BLOCK = 64;

__global__ void smooth(float *out, const float *in, uint count) {
  __shared__ float tile[BLOCK + 1];
  uint i = blockIdx.x * BLOCK + threadIdx.x, t = threadIdx.x + 1;
  tile[t] = in[i];
  if (t == 1) tile[t - 1] = in[i > 0 ? i - 1 : i];
  if (t == BLOCK) tile[t + 1] = in[i + 1 < count ? i + 1 : i];
  __syncthreads();
  float sum = tile[t - 1] + tile[t] + tile[t + 1];
  out[i] = sum / 3;
}
