; A shader has no pointers to functions.
; TARGETS: vulkan dxil
; ERROR: a pointer to the function `apply` is not supported, in function `test`
target triple = "spir64"
define internal spir_func void @apply(ptr %f) {
  call spir_func void %f(ptr %f)
  ret void
}
define spir_kernel void @test() {
  call spir_func void @apply(ptr @apply)
  ret void
}
