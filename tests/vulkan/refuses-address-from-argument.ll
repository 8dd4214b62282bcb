; A number that the host passes cannot become a pointer.
; TARGETS: vulkan
; ERROR: --buffer-addresses
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(i64 %address) {
  %out = inttoptr i64 %address to ptr addrspace(1)
  store i32 1, ptr addrspace(1) %out
  ret void
}
