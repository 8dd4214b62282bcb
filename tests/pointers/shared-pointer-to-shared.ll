; SYCL's hierarchical kernels keep pointers in shared memory. That starts undefined, so it holds no device address.
; TARGETS: vulkan
; FLAGS: --buffer-addresses
; CHECK-NOT: OpSwitch
; EXPECT: 4
target triple = "spir64"

@value = internal addrspace(3) global i32 undef
@pointer = internal addrspace(3) global ptr addrspace(4) undef

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %second = getelementptr i32, ptr addrspace(1) %in, i64 1
  %given = load i32, ptr addrspace(1) %second
  store i32 %given, ptr addrspace(3) @value
  store ptr addrspace(4) addrspacecast (ptr addrspace(3) @value to ptr addrspace(4)), ptr addrspace(3) @pointer
  call spir_func void @_Z7barrierj(i32 1)
  %found = load ptr addrspace(4), ptr addrspace(3) @pointer
  %read = load i32, ptr addrspace(4) %found
  store i32 %read, ptr addrspace(1) %out
  ret void
}

declare spir_func void @_Z7barrierj(i32)
