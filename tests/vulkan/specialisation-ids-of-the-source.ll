; SYCL numbers its specialisation constants from 0, so the size of the group must take others. The host sets each to its id.
; TARGETS: vulkan
; ITEMS: 5
; EXPECT: 0 3 5 1
target triple = "spir64"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %first = call spir_func i32 @_Z20__spirv_SpecConstantii(i32 0, i32 70)
  %fourth = call spir_func i32 @_Z20__spirv_SpecConstantii(i32 3, i32 80)
  %width = call spir_func i64 @_Z14get_local_sizej(i32 0)
  %height = call spir_func i64 @_Z14get_local_sizej(i32 1)
  %narrow.width = trunc i64 %width to i32
  %narrow.height = trunc i64 %height to i32
  %a = insertelement <4 x i32> poison, i32 %first, i32 0
  %b = insertelement <4 x i32> %a, i32 %fourth, i32 1
  %c = insertelement <4 x i32> %b, i32 %narrow.width, i32 2
  %d = insertelement <4 x i32> %c, i32 %narrow.height, i32 3
  store <4 x i32> %d, ptr addrspace(1) %out
  ret void
}

declare spir_func i32 @_Z20__spirv_SpecConstantii(i32, i32)
declare spir_func i64 @_Z14get_local_sizej(i32)
