; OpenCL's library has no bfloat, so such math is done in float.
; FLAGS: --spirv-ext=+SPV_KHR_bfloat16
; CHECK: OpFConvert
; CHECK: acos
; CHECK: OpFConvert
target triple = "spir64"

define spir_kernel void @angle(ptr addrspace(1) %out, bfloat %cosine) {
  %angle = call bfloat @llvm.acos.bf16(bfloat %cosine)
  store bfloat %angle, ptr addrspace(1) %out
  ret void
}

declare bfloat @llvm.acos.bf16(bfloat)
