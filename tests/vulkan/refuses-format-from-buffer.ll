; The text of a message stays on the host, so it must be known.
; TARGETS: vulkan dxil
; FLAGS: --workgroup-size 1,1,1
; ERROR: the format of `printf` must be a constant string, or one of several
target triple = "spir64"

declare i32 @printf(ptr addrspace(2), ...)

define spir_kernel void @test(ptr addrspace(2) %format) {
  call i32 (ptr addrspace(2), ...) @printf(ptr addrspace(2) %format)
  ret void
}
