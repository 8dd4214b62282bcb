; Without its marks, a driver would compile explicit SIMD as a plain kernel.
; ERROR: for the attribute `VCFunction`, * needs the extension SPV_INTEL_vector_compute
target triple = "spir64"

define spir_kernel void @test() "VCFunction" {
  ret void
}
