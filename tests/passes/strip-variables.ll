; Stripping variables keeps the lines.
; RUN: opt --passes strip-variables
; CHECK-NOT: #dbg_value
; CHECK: br label %loop, !dbg
; CHECK: emissionKind: LineTablesOnly
; CHECK-NOT: !DILocalVariable
define void @f(i32 %a) !dbg !5 {
entry:
    #dbg_value(i32 %a, !6, !DIExpression(), !7)
  br label %loop, !dbg !7
loop:
  br label %loop, !llvm.loop !8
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
!8 = distinct !{!8, !7, !{!"llvm.loop.unroll.disable"}}
