; Tracked assignments become a declare while memory is in step, values while only they write, and else nothing.
; RUN: opt --passes lower-assignments
; CHECK: #dbg_declare(ptr %x,
; CHECK-NOT: #dbg_assign
; CHECK: call void @change(ptr %x)
; CHECK-NEXT: #dbg_value(i32 2,
; CHECK-NEXT: #dbg_value(i32 poison,
; CHECK-NEXT: call void @change(ptr %z)
; CHECK-NOT: DIAssignID
define void @f() !dbg !5 {
  %x = alloca i32, !DIAssignID !10
    #dbg_assign(i1 poison, !6, !DIExpression(), !10, ptr %x, !DIExpression(), !7)
  %y = alloca i32, !DIAssignID !11
    #dbg_assign(i1 poison, !8, !DIExpression(), !11, ptr %y, !DIExpression(), !7)
  %z = alloca i32, !DIAssignID !12
    #dbg_assign(i1 poison, !9, !DIExpression(), !12, ptr %z, !DIExpression(), !7)
  store i32 1, ptr %x, !DIAssignID !13
    #dbg_assign(i32 1, !6, !DIExpression(), !13, ptr %x, !DIExpression(), !7)
  call void @change(ptr %x)
    #dbg_assign(i32 2, !8, !DIExpression(), !14, ptr %y, !DIExpression(), !7)
    #dbg_assign(i32 3, !9, !DIExpression(), !15, ptr %z, !DIExpression(), !7)
  call void @change(ptr %z)
  ret void
}

declare void @change(ptr)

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
!8 = !DILocalVariable(name: "y", scope: !5, file: !1, line: 2, type: !3)
!9 = !DILocalVariable(name: "z", scope: !5, file: !1, line: 2, type: !3)
!10 = distinct !DIAssignID()
!11 = distinct !DIAssignID()
!12 = distinct !DIAssignID()
!13 = distinct !DIAssignID()
!14 = distinct !DIAssignID()
!15 = distinct !DIAssignID()
