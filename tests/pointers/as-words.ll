; On a target that has only words, a byte in shared memory is changed by two atomic operations.
; RUN: opt --passes lower-pointers
; CHECK: @tile = internal addrspace(3) global [2 x i32]
; CHECK: atomicrmw and
; CHECK: atomicrmw or
; CHECK-NOT: store
target triple = "spir64-unknown-unknown"

@tile = internal addrspace(3) global [7 x i8] undef

define spir_kernel void @test(i32 %index) {
  %byte = getelementptr i8, ptr addrspace(3) @tile, i32 %index
  store i8 5, ptr addrspace(3) %byte
  ret void
}
