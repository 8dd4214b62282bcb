; SYCL gives an exchange that fails the order of one that succeeds, though it cannot release.
; TARGETS: opencl vulkan dxil
; EXPECT: 7 7
target triple = "spir64"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %zero = call spir_func i32 @_Z29__spirv_AtomicCompareExchangePU3AS1jiiijj(ptr addrspace(1) %out, i32 1, i32 904, i32 904, i32 7, i32 0)
  %seven = call spir_func i32 @_Z29__spirv_AtomicCompareExchangePU3AS1jiiijj(ptr addrspace(1) %out, i32 1, i32 900, i32 900, i32 9, i32 %zero)
  %still = call spir_func i32 @_Z29__spirv_AtomicCompareExchangePU3AS1jiiijj(ptr addrspace(1) %out, i32 1, i32 896, i32 912, i32 9, i32 %zero)
  %both = and i32 %seven, %still
  %second = getelementptr i32, ptr addrspace(1) %out, i64 1
  store i32 %both, ptr addrspace(1) %second
  ret void
}

declare spir_func i32 @_Z29__spirv_AtomicCompareExchangePU3AS1jiiijj(ptr addrspace(1), i32, i32, i32, i32, i32)
