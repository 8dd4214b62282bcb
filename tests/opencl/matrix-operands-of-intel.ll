; SYCL says with an operand of its own that the factors' integers are `bfloat`s. Without that type, they become floats.
; FLAGS: --spirv-ext=+SPV_KHR_cooperative_matrix
; CHECK: OpUConvert
; CHECK: OpMatrixTimesScalar
; CHECK: OpBitcast
; CHECK: OpCooperativeMatrixMulAddKHR
; CHECK: OpCooperativeMatrixLengthKHR
; CHECK: OpAccessChain
target triple = "spir64"

%A = type target("spirv.CooperativeMatrixKHR", i16, 3, 8, 16, 0)
%B = type target("spirv.CooperativeMatrixKHR", i16, 3, 16, 16, 1)
%C = type target("spirv.CooperativeMatrixKHR", float, 3, 8, 16, 2)

define spir_func float @step(%A %a, %B %b, %C %c) {
  %wrapped = alloca { %C }
  %sum = call spir_func %C @_Z34__spirv_CooperativeMatrixMulAddKHRv(%A %a, %B %b, %C %c, i64 64)
  %length = call spir_func i64 @_Z34__spirv_CooperativeMatrixLengthKHRv(%C %sum)
  store %C %sum, ptr %wrapped
  %generic = addrspacecast ptr %wrapped to ptr addrspace(4)
  %last = sub i64 %length, 1
  %place = call spir_func ptr addrspace(4) @_Z19__spirv_AccessChainv(ptr addrspace(4) %generic, i64 %last)
  %element = load float, ptr addrspace(4) %place
  ret float %element
}

declare spir_func %C @_Z34__spirv_CooperativeMatrixMulAddKHRv(%A, %B, %C, i64)
declare spir_func ptr addrspace(4) @_Z19__spirv_AccessChainv(ptr addrspace(4), i64)
declare spir_func i64 @_Z34__spirv_CooperativeMatrixLengthKHRv(%C)
