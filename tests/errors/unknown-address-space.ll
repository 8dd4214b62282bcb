; An address space without a known meaning is refused, rather than taken for another.
; TARGETS: opencl vulkan dxil
; ERROR: address space 77 is not supported*in function `test`
target triple = "spir64"

define spir_kernel void @test(ptr addrspace(77) %p) {
  store i32 1, ptr addrspace(77) %p
  ret void
}
