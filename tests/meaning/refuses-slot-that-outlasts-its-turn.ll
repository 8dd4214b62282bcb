; Each turn needs the slot of the turn before, and a GPU has only one.
; TARGETS: opencl vulkan dxil
; ERROR: an `alloca` in a loop
target triple = "spir64"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %first = alloca i32
  store i32 0, ptr %first
  br label %loop
loop:
  %last = phi ptr [ %first, %entry ], [ %slot, %loop ]
  %slot = alloca i32
  store i32 9, ptr %slot
  %count = load i32, ptr %last
  %next = add i32 %count, 1
  store i32 %next, ptr %slot
  %done = icmp eq i32 %next, 4
  br i1 %done, label %exit, label %loop
exit:
  store i32 %next, ptr addrspace(1) %out
  ret void
}
