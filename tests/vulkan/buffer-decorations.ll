; Buffers that may be the same memory say so, and a volatile access makes its buffer volatile.
; TARGETS: vulkan
; CHECK: Binding 0
; CHECK-NEXT: Volatile
; CHECK-NEXT: Coherent
; CHECK: Binding 1
; CHECK-NOT: Volatile
; CHECK: Aliased
; CHECK-NOT: Aliased
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %flag, ptr addrspace(1) noalias %out) {
  %seen = load volatile i32, ptr addrspace(1) %flag
  store i32 %seen, ptr addrspace(1) %out
  ret void
}
