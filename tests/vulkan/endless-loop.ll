; A loop without an exit still has a merge block.
; TARGETS: vulkan
; CHECK: OpLoopMerge
; CHECK: OpUnreachable
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out) {
entry:
  br label %again
again:
  store volatile i32 1, ptr addrspace(1) %out
  br label %again
}
