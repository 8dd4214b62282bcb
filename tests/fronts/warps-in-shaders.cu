// The tests' Vulkan driver has no sub-groups of 32, so here the same kernels are only validated.
// FRONTS: cuda hip
// CLANG: -O2
// TARGETS: vulkan dxil
// FLAGS: --workgroup-size 32,1,1
// CHECK: test
#ifdef __NVPTX__
#include "warps.cu"
#else
#include "wavefronts.cu"
#endif
