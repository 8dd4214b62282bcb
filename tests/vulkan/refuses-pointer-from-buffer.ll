; A pointer that is loaded from a buffer is refused.
; TARGETS: vulkan
; ERROR: --buffer-addresses
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %table) {
  %out = load ptr addrspace(1), ptr addrspace(1) %table
  store i32 1, ptr addrspace(1) %out
  ret void
}
