; A branch becomes a select. A variable that only one arm set is unavailable after it, and not stale.
; RUN: opt --passes simplify-cfg
; CHECK: %next = add i32 %a, 1
; CHECK-NEXT: #dbg_value(i32 0,
; CHECK-NEXT: %result = select i1 %flag, i32 %next, i32 %a
; CHECK-NEXT: #dbg_value(i32 poison,
; CHECK-NEXT: ret i32 %result
define i32 @f(i1 %flag, i32 %a) !dbg !5 {
entry:
    #dbg_value(i32 0, !6, !DIExpression(), !7)
  br i1 true, label %test, label %never
never:
  unreachable
test:
  br i1 %flag, label %then, label %join
then:
  %next = add i32 %a, 1
    #dbg_value(i32 %next, !6, !DIExpression(), !7)
  br label %join
join:
  %result = phi i32 [ %a, %test ], [ %next, %then ]
  ret i32 %result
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
