; A widened integer gets its sign back in the record, and a split one becomes fragments.
; RUN: opt --passes legalize
; CHECK: #dbg_value(i32 *DW_OP_LLVM_convert, 24, DW_ATE_signed, DW_OP_LLVM_convert, 32, DW_ATE_signed
; CHECK: #dbg_value(i64 *DW_OP_LLVM_fragment, 0, 64)
; CHECK-NEXT: #dbg_value(i64 *DW_OP_LLVM_fragment, 64, 64)
define void @f(ptr %p) !dbg !5 {
  %narrow = load i24, ptr %p
    #dbg_value(i24 %narrow, !6, !DIExpression(), !7)
  %wide = load i128, ptr %p
    #dbg_value(i128 %wide, !8, !DIExpression(), !7)
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "/src")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!4 = !DISubroutineType(types: !{null})
!5 = distinct !DISubprogram(name: "f", file: !1, line: 1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!6 = !DILocalVariable(name: "x", scope: !5, file: !1, line: 2, type: !3)
!7 = !DILocation(line: 2, scope: !5)
!8 = !DILocalVariable(name: "wide", scope: !5, type: !DIBasicType(name: "i128", size: 128, encoding: DW_ATE_signed))
