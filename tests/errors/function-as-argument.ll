; A function that calls itself through a pointer is recursive all the same.
; TARGETS: vulkan dxil
; ERROR: the recursive function `apply`
target triple = "spir64"
define internal spir_func void @apply(ptr %f) {
  call spir_func void %f(ptr %f)
  ret void
}
define spir_kernel void @test() {
  call spir_func void @apply(ptr @apply)
  ret void
}
