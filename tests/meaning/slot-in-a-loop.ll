; A slot that is made in each turn of a loop, and used only in that turn.
; EXPECT: 6
target triple = "spir64"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  br label %loop
loop:
  %turn = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %more, %loop ]
  %slot = alloca i32
  store volatile i32 %turn, ptr %slot
  %kept = load volatile i32, ptr %slot
  %more = add i32 %sum, %kept
  %next = add i32 %turn, 1
  %done = icmp eq i32 %next, 4
  br i1 %done, label %exit, label %loop
exit:
  store i32 %more, ptr addrspace(1) %out
  ret void
}
