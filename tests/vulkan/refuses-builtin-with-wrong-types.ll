; A builtin function that is declared with the wrong types is refused.
; TARGETS: vulkan
; ERROR: `_Z3powff` has the wrong types
target triple = "spir64-unknown-unknown"

declare spir_func float @_Z3powff(float, i32)

define spir_kernel void @test(float %x) {
  %y = call spir_func float @_Z3powff(float %x, i32 2)
  ret void
}
