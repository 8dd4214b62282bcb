// The little of HLSL's standard header that these tests need. Builds of Clang often come without it.
namespace hlsl {
typedef unsigned int uint;
typedef unsigned short uint16_t;
typedef unsigned long uint64_t;
typedef vector<int, 3> int3;
typedef vector<uint, 2> uint2;
typedef vector<uint, 3> uint3;
typedef vector<uint, 4> uint4;
typedef vector<float, 2> float2;
typedef vector<float, 3> float3;
typedef vector<float, 4> float4;
}

#define INTRINSIC(name) __builtin_hlsl_##name
#define GroupMemoryBarrierWithGroupSync INTRINSIC(group_memory_barrier_with_group_sync)
#define AllMemoryBarrierWithGroupSync INTRINSIC(all_memory_barrier_with_group_sync)
#define DeviceMemoryBarrier INTRINSIC(device_memory_barrier)
#define NonUniformResourceIndex INTRINSIC(resource_nonuniformindex)
#define WaveActiveSum INTRINSIC(wave_active_sum)
#define WaveActiveCountBits INTRINSIC(wave_active_count_bits)

// DXIL counts from the top bit, and leaves it to the header to turn that round.
#ifdef __DIRECTX__
#define firstbithigh(x) (31 - INTRINSIC(elementwise_firstbithigh)(x))
#else
#define firstbithigh INTRINSIC(elementwise_firstbithigh)
#endif
