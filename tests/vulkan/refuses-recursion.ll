; Recursion is refused.
; TARGETS: vulkan
; ERROR: recurs
target triple = "spir64-unknown-unknown"

define spir_func void @again() {
  call spir_func void @again()
  ret void
}

define spir_kernel void @test() {
  call spir_func void @again()
  ret void
}
