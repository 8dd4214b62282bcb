; The marks of explicit SIMD reach the driver.
; FLAGS: --spirv-ext=+SPV_INTEL_vector_compute
; CHECK: OpExecutionMode * SharedLocalMemorySizeINTEL 256
; CHECK: OpDecorate * VectorComputeFunctionINTEL
; CHECK: OpDecorate * FuncParamIOKindINTEL 2
target triple = "spir64"

define spir_kernel void @test(ptr addrspace(1) "VCArgumentIOKind"="2" %out) "CMGenxMain" "VCFunction" "VCSLMSize"="256" {
  store i32 1, ptr addrspace(1) %out
  ret void
}
