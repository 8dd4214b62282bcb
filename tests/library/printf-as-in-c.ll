; Other languages keep their strings outside constant memory, and optimisers choose among formats.
; PRINTS: second 7 of two
; PRINTS: late
; EXPECT: 0
; CHECK-NOT: OpExtension
target triple = "spir64"

@first = private addrspace(1) constant [16 x i8] c"first %d of %s\0A\00"
@second = private constant { i32, [17 x i8] } { i32 5, [17 x i8] c"second %d of %s\0A\00" }
@words = private addrspace(1) constant [14 x i8] c"one two\00late\0A\00"

declare i32 @printf(ptr addrspace(4), ...)

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %one = load i32, ptr addrspace(1) %in
  %seven = mul i32 %one, 7
  %is_zero = icmp eq i32 %one, 0
  br i1 %is_zero, label %join, label %other
other:
  %inner = getelementptr i8, ptr @second, i64 4
  %flat = addrspacecast ptr %inner to ptr addrspace(4)
  br label %join
join:
  %format = phi ptr addrspace(4) [ addrspacecast (ptr addrspace(1) @first to ptr addrspace(4)), %entry ], [ %flat, %other ]
  %word = select i1 %is_zero, ptr addrspace(1) @words, ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @words, i64 4)
  %status = call i32 (ptr addrspace(4), ...) @printf(ptr addrspace(4) %format, i32 %seven, ptr addrspace(1) %word)
  %failed = lshr i32 %status, 31
  store i32 %failed, ptr addrspace(1) %out
  %late = addrspacecast ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @words, i64 8) to ptr addrspace(4)
  call i32 (ptr addrspace(4), ...) @printf(ptr addrspace(4) %late)
  ret void
}
