; Where `bfloat` is allowed, the matrices that SYCL says to hold its bits are cast to it.
; FLAGS: --spirv-ext=+SPV_KHR_cooperative_matrix,+SPV_KHR_bfloat16
; CHECK: OpCapability BFloat16CooperativeMatrixKHR
; CHECK-NOT: OpUConvert
; CHECK: OpCooperativeMatrixMulAddKHR
; CHECK-NEXT: OpBitcast
target triple = "spir64"

%A = type target("spirv.CooperativeMatrixKHR", i16, 3, 8, 16, 0)
%B = type target("spirv.CooperativeMatrixKHR", i16, 3, 16, 16, 1)
%C = type target("spirv.CooperativeMatrixKHR", i16, 3, 8, 16, 2)

define spir_func %C @step(%A %a, %B %b, %C %c) {
  %sum = call spir_func %C @_Z34__spirv_CooperativeMatrixMulAddKHRv(%A %a, %B %b, %C %c, i64 448)
  ret %C %sum
}

declare spir_func %C @_Z34__spirv_CooperativeMatrixMulAddKHRv(%A, %B, %C, i64)
