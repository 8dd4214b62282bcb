; Constants and identities fold, but not a float on which devices may disagree.
; RUN: opt --passes fold,dce
; CHECK: %sum = add i32 %a, 7
; CHECK-NEXT: %tiny = fmul float
; CHECK-NEXT: call void @use(i1 %flag, i32 %sum, i32 20, float 3.7*, float %tiny)
@table = internal constant [2 x i32] [i32 10, i32 20]

define void @f(i1 %flag, i32 %a) {
  %wide = zext i1 %flag to i32
  %again = icmp ne i32 %wide, 0
  %part = add i32 %a, 3
  %sum = add i32 %part, 4
  %known = load i32, ptr getelementptr (i32, ptr @table, i32 1)
  %exact = fmul float 1.5, 2.5
  %tiny = fmul float 0x3810000000000000, 0.5
  call void @use(i1 %again, i32 %sum, i32 %known, float %exact, float %tiny)
  ret void
}

declare void @use(i1, i32, i32, float, float)
