; Code that is inlined twice over is located at both calls. `noinline` holds, but not beside `optnone`.
; RUN: opt --passes debugify,inline
; CHECK: define i32 @top(
; CHECK-NEXT: mul i32 %x, 3, !dbg
; CHECK-NEXT: #dbg_value(i32 %product,
; CHECK: call i32 @kept(i32 %product)
; CHECK-NOT: @leaf
; CHECK: define internal i32 @kept(
; CHECK: !DILocation(line: 6, column: 1, scope: *, inlinedAt:
; CHECK: distinct !DILocation(line: 4, column: 1, scope: *, inlinedAt:
; CHECK: distinct !DILocation(line: 1, column: 1, scope:
define i32 @top(i32 %x) {
  %a = call i32 @middle(i32 %x)
  %b = call i32 @kept(i32 %a)
  ret i32 %b
}

define internal i32 @middle(i32 %x) noinline optnone {
  %result = call i32 @leaf(i32 %x)
  ret i32 %result
}

define internal i32 @leaf(i32 %x) {
  %product = mul i32 %x, 3
  ret i32 %product
}

define internal i32 @kept(i32 %x) noinline {
  ret i32 %x
}
