// The little of CUDA and HIP that a kernel needs when no vendor's headers are installed.
#pragma once
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __launch_bounds__(items) __attribute__((launch_bounds(items), amdgpu_flat_work_group_size(1, items)))
#define INLINE static __device__ inline __attribute__((always_inline))
typedef unsigned uint;

extern "C" __device__ int printf(const char *, ...);

#if defined(__NVPTX__)
#include <__clang_cuda_builtin_vars.h>
#else
// Only the first axis.
#define COORDINATE(name, value)                              \
  extern const __device__ struct name##_t {                  \
    __declspec(property(get = get_x)) uint x;                \
    INLINE uint get_x() { return value; }                    \
  } name;
#if defined(__AMDGCN__)
COORDINATE(threadIdx, __builtin_amdgcn_workitem_id_x())
COORDINATE(blockIdx, __builtin_amdgcn_workgroup_id_x())
COORDINATE(blockDim, __builtin_amdgcn_workgroup_size_x())
INLINE void __syncthreads() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}
#else
__device__ unsigned long get_local_id(uint), get_group_id(uint), get_local_size(uint);
__device__ void barrier(uint);
COORDINATE(threadIdx, get_local_id(0))
COORDINATE(blockIdx, get_group_id(0))
COORDINATE(blockDim, get_local_size(0))
INLINE void __syncthreads() { barrier(3); }
#endif
#endif

INLINE uint atomicAdd(uint *sum, uint more) {
  return __scoped_atomic_fetch_add(sum, more, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
}
