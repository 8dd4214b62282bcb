; Instructions whose operands LLVM IR spells differently, or that raise the version.
; FLAGS: --spirv-ext=+SPV_KHR_cooperative_matrix
; CHECK: Version: 1.5
; CHECK: %* = OpTypeCooperativeMatrixKHR
; CHECK: OpPtrCastToGeneric
; CHECK: OpGenericCastToPtr
; CHECK: OpGroupNonUniformBroadcast
target triple = "spir64"

declare ptr addrspace(4) @__spirv_PtrCastToGeneric(ptr addrspace(1))
declare ptr addrspace(1) @__spirv_GenericCastToPtr_ToGlobal(ptr addrspace(4), i32)
declare i32 @_Z31sub_group_non_uniform_broadcastjj(i32, i32)
declare i32 @__spirv_CooperativeMatrixLengthKHR(target("spirv.CooperativeMatrixKHR", float, 3, 8, 8, 2))

define spir_kernel void @test(ptr addrspace(1) %out, i32 %lane) {
  %generic = call ptr addrspace(4) @__spirv_PtrCastToGeneric(ptr addrspace(1) %out)
  %global = call ptr addrspace(1) @__spirv_GenericCastToPtr_ToGlobal(ptr addrspace(4) %generic, i32 5)
  %length = call i32 @__spirv_CooperativeMatrixLengthKHR(target("spirv.CooperativeMatrixKHR", float, 3, 8, 8, 2) undef)
  %shared = call i32 @_Z31sub_group_non_uniform_broadcastjj(i32 %length, i32 %lane)
  store i32 %shared, ptr addrspace(1) %global
  ret void
}
