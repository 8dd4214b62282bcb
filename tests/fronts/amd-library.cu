// AMD's intrinsics on single lanes, the sizes in its packets, and its libraries.
// FRONTS: hip
// EXPECT: 15
#include "checks.h"

typedef _Float16 half2 __attribute__((ext_vector_type(2)));
typedef __attribute__((address_space(5))) float Own;
extern "C" __device__ float __ocml_sincos_f32(float, Own *), __ocml_modf_f32(float, Own *), __ocml_pown_f32(float, int),
    __ocml_add_rtp_f32(float, float), __ocml_len3_f32(float, float, float), __ocml_native_log2_f32(float);
extern "C" __device__ half2 __ocml_floor_2f16(half2);
extern "C" __device__ _Float16 __ocml_cvtrtz_f16_f32(float);
extern "C" __device__ int __ocml_isinf_f64(double);
extern "C" __device__ ulong __ockl_get_local_size(uint);
#define NEAR(x, y) (__builtin_fabsf((x) - (y)) < 1e-3f)

KERNEL {
  HOLDS(__builtin_amdgcn_workgroup_size_z() == 1 && __ockl_get_local_size(in[0]) == 1);
  HOLDS(__builtin_amdgcn_ubfe(HIDE(0xABCD), 4, 8) == 0xBC && __builtin_amdgcn_sbfe(HIDE(0xABCD), 4, 8) == -68u);
  HOLDS(__builtin_amdgcn_perm(HIDE(0x87060504), 0x03020100, 0x0B0C0D05) == 0xFF00FF05);
  HOLDS(__builtin_amdgcn_alignbyte(HIDE(0x11), 0x22334455, 1) == 0x11223344 && __builtin_amdgcn_lerp(HIDE(0x0102), 0x0203, 1) == 0x0103);
  HOLDS(__builtin_amdgcn_sdot4(HIDE(0x7F02), 0x7FFF, 0x7FFFFFFF, true) == 0x7FFFFFFF && __builtin_amdgcn_udot8(HIDE(0xF2), 0x23, 1, false) == 37);
  HOLDS(__builtin_amdgcn_fmed3f(HIDE(5.f), 1, 3) == 3 && __builtin_amdgcn_fractf(HIDE(-1.25f)) == 0.75f);
  HOLDS(__builtin_amdgcn_frexp_mantf(HIDE(12.f)) == 0.75f && __builtin_amdgcn_frexp_expf(HIDE(12.f)) == 4);
  HOLDS(__builtin_amdgcn_classf(HIDE(-2.f), HIDE(8)) && !__builtin_amdgcn_classf(HIDE(2.f), HIDE(0x2FF)));
  HOLDS(NEAR(__builtin_amdgcn_sinf(HIDE(1.25f)), 1) && NEAR(__builtin_amdgcn_rsqf(HIDE(4.f)), 0.5f));
  HOLDS(__builtin_bit_cast(uint, __builtin_amdgcn_cvt_pkrtz(HIDE(1.f), 1e9f)) == 0x7BFF3C00);

  float second;
  HOLDS(NEAR(__ocml_sincos_f32(HIDE(1.f), (Own *)&second), 0.84147f) && NEAR(second, 0.5403f));
  HOLDS(__ocml_modf_f32(HIDE(-2.5f), (Own *)&second) == -0.5f && second == -2);
  HOLDS(NEAR(__ocml_pown_f32(HIDE(-2.f), 3), -8) && NEAR(__ocml_len3_f32(HIDE(2.f), 3, 6), 7) && NEAR(__ocml_native_log2_f32(HIDE(8.f)), 3));
  HOLDS(__ocml_add_rtp_f32(HIDE(1.f), 0x1p-30f) > 1 && __ocml_cvtrtz_f16_f32(HIDE(1e9f)) == 65504);
  HOLDS(__ocml_floor_2f16(half2{(_Float16)HIDE(1.5f), -1.5f16}).y == -2 && __ocml_isinf_f64(HIDE(1e308) * 10) == 1);
}
