; A vendor's builtin is not taken for a function of the user's own.
; TARGETS: vulkan dxil
; ERROR: the builtin `intel_sub_group_f16_f16_matrix_mad_k16` is not supported
target triple = "spir64"

define spir_kernel void @test(i32 %x) {
  call spir_func i32 @_Z38intel_sub_group_f16_f16_matrix_mad_k16i(i32 %x)
  ret void
}

declare spir_func i32 @_Z38intel_sub_group_f16_f16_matrix_mad_k16i(i32)
