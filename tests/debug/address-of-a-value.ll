; `llvm.dbg.addr` of LLVM 6 to 16 says that a variable is in memory from there on.
; RUN: opt
; CHECK: llvm.dbg.value(metadata ptr %slot, *!DIExpression(DW_OP_deref, DW_OP_LLVM_fragment, 0, 32))
; CHECK-NOT: call void @llvm.dbg.addr
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out) !dbg !4 {
  %slot = alloca i32, align 4
  store i32 5, ptr %slot, align 4, !dbg !20
  call void @llvm.dbg.addr(metadata ptr %slot, metadata !10, metadata !DIExpression(DW_OP_LLVM_fragment, 0, 32)), !dbg !20
  %five = load i32, ptr %slot, align 4, !dbg !20
  store i32 %five, ptr addrspace(1) %out, align 4, !dbg !20
  ret void, !dbg !20
}

declare void @llvm.dbg.addr(metadata, metadata, metadata)

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "k.cl", directory: "/nowhere")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!4 = distinct !DISubprogram(name: "test", file: !1, line: 1, type: !DISubroutineType(types: !{null}), spFlags: DISPFlagDefinition, unit: !0)
!5 = !DIBasicType(name: "ulong", size: 64, encoding: DW_ATE_unsigned)
!10 = !DILocalVariable(name: "wide", scope: !4, file: !1, line: 1, type: !5)
!20 = !DILocation(line: 2, scope: !4)
