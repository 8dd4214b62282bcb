; A function that is handed itself would be inlined for ever, although no call names it twice.
; RUN: opt --passes inline
; CHECK: call spir_func void @apply(ptr @apply)
target triple = "spir64"

define internal spir_func void @apply(ptr %f) {
  call spir_func void %f(ptr %f)
  ret void
}

define spir_kernel void @test() {
  call spir_func void @apply(ptr @apply)
  ret void
}
