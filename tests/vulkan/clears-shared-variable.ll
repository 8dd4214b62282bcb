; A CPU driver's shared memory may be zero by chance, so this looks for the stores themselves.
; TARGETS: vulkan
; CHECK: OpStore
; CHECK: OpControlBarrier
; CHECK: OpLoad
target triple = "spir64"

@count = internal addrspace(3) global i32 0

define spir_kernel void @test(ptr addrspace(1) %out) {
  %count = load i32, ptr addrspace(3) @count
  store i32 %count, ptr addrspace(1) %out
  ret void
}
