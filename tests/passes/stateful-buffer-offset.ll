; With a buffer offset, a negative index is safe, and the metadata gives the buffer's number.
; RUN: opt --passes stateless-to-stateful
; CHECK: add i32 %offset, -4
; CHECK: %at = getelementptr
; CHECK: store i32 1, i32 addrspace(131077)*
; CHECK: call i32 @llvm.genx.GenISA.simdBlockRead.i32.p131077i32(i32 addrspace(131077)*
define spir_kernel void @f(i32 addrspace(1)* %out, i32 %offset) {
  %at = getelementptr i32, i32 addrspace(1)* %out, i64 -1
  store i32 1, i32 addrspace(1)* %at
  %block = call i32 @llvm.genx.GenISA.simdBlockRead.i32.p1i32(i32 addrspace(1)* %at)
  ret void
}

declare i32 @llvm.genx.GenISA.simdBlockRead.i32.p1i32(i32 addrspace(1)*)

!igc.functions = !{!0}
!IGCMetadata = !{!2}
!0 = !{void (i32 addrspace(1)*, i32)* @f, !{!{!"function_type", i32 0}, !1}}
!1 = !{!"implicit_arg_desc", !{i32 14, !{!"explicit_arg_num", i32 0}}}
!2 = !{!"ModuleMD", !{!"compOpt", !{!"HasBufferOffsetArg", i1 true}}, !{!"FuncMD", !3, !4}}
!3 = !{!"FuncMDMap[0]", void (i32 addrspace(1)*, i32)* @f}
!4 = !{!"FuncMDValue[0]", !{!"resAllocMD", !{!"argAllocMDList", !{!"argAllocMDListVec[0]", !{!"indexType", i32 5}}}}}
