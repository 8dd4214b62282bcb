; With their extensions allowed, these constructs use them.
; FLAGS: --spirv-ext=+all,-SPV_KHR_no_integer_wrap_decoration
; CHECK-NOT: SPV_KHR_no_integer_wrap_decoration
; CHECK: LinkageAttributes "callback" LinkOnceODR
; CHECK: OpTypePointer DeviceOnly
; CHECK: OpAtomicFAddEXT
; CHECK: OpAtomicFMaxEXT
; CHECK: OpSaveMemoryINTEL
; CHECK: OpVariableLengthArrayINTEL
; CHECK: OpFunctionPointerCallINTEL
; CHECK: OpAsmCallINTEL
; CHECK: OpSubgroupShuffleINTEL
; CHECK: OpControlBarrierArriveINTEL
; CHECK: OpUDot
; CHECK: OpConvertFToBF16INTEL
; CHECK: OpCooperativeMatrixLoadKHR
; CHECK: OpRestoreMemoryINTEL
; CHECK: OpAssumeTrueKHR
; CHECK: OpExpectKHR
; CHECK: OpLoopControlINTEL 2
target triple = "spir64"

define linkonce_odr spir_func i32 @callback(i32 %x) {
  %next = add nsw i32 %x, 1
  ret i32 %next
}

define spir_kernel void @everything(ptr addrspace(1) %cell, ptr addrspace(5) %device, i32 %count, i1 %wanted, bfloat %small) {
  %sum = atomicrmw fadd ptr addrspace(1) %cell, float 1.0 monotonic
  %most = atomicrmw fmax ptr addrspace(1) %cell, float %sum monotonic
  %mark = call ptr @llvm.stacksave.p0()
  %array = alloca i32, i32 %count
  %function = select i1 %wanted, ptr @callback, ptr null
  %called = call spir_func i32 %function(i32 %count)
  %moved = call i32 asm sideeffect "mov $0, $1", "=r,r"(i32 %called)
  %shuffled = call spir_func i32 @_Z23intel_sub_group_shufflejj(i32 %moved, i32 1)
  call spir_func void @_Z31intel_work_group_barrier_arrivej(i32 1)
  %dot = call spir_func i32 @_Z21dot_4x8packed_uu_uintjj(i32 %shuffled, i32 %count)
  store i32 %dot, ptr %array
  %short = call spir_func i16 @_Z32intel_convert_bfloat16_as_ushortf(float %most)
  %generic = addrspacecast ptr addrspace(5) %device to ptr addrspace(4)
  store i16 %short, ptr addrspace(4) %generic
  %doubled = fadd bfloat %small, %small
  store bfloat %doubled, ptr addrspace(1) %cell
  %matrix = call spir_func target("spirv.CooperativeMatrixKHR", float, 3, 8, 8, 2) @_Z32__spirv_CooperativeMatrixLoadKHRPU3AS1fii(ptr addrspace(1) %cell, i32 0, i32 8)
  call void @llvm.stackrestore.p0(ptr %mark)
  ret void
}

define spir_func void @hinted(i1 %known, i1 %again) {
  call void @llvm.assume(i1 %known)
  %likely = call i1 @llvm.expect.i1(i1 %again, i1 true)
  br i1 %likely, label %first, label %second
first:
  br i1 %again, label %second, label %done, !llvm.loop !0
second:
  br label %first, !llvm.loop !0
done:
  ret void
}

!0 = distinct !{!0, !{!"llvm.loop.unroll.disable"}}

declare spir_func i32 @_Z23intel_sub_group_shufflejj(i32, i32)
declare spir_func void @_Z31intel_work_group_barrier_arrivej(i32)
declare spir_func i32 @_Z21dot_4x8packed_uu_uintjj(i32, i32)
declare spir_func i16 @_Z32intel_convert_bfloat16_as_ushortf(float)
declare spir_func target("spirv.CooperativeMatrixKHR", float, 3, 8, 8, 2) @_Z32__spirv_CooperativeMatrixLoadKHRPU3AS1fii(ptr addrspace(1), i32, i32)
