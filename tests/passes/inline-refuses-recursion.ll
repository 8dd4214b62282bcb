; Inlining everything names a function that is called in a circle.
; RUN: opt --passes inline-all
; ERROR: the recursive function `ping` cannot be inlined
define spir_kernel void @main() {
  call void @ping()
  ret void
}

define void @ping() {
  call void @pong()
  ret void
}

define void @pong() {
  call void @ping()
  ret void
}
