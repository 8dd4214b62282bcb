; A removed sum or extension lives on in its record, and a removed quotient ends the range. Unused functions go.
; RUN: opt --passes dce
; CHECK-NOT: @unused
; CHECK: #dbg_value(i32 %a, *, !DIExpression(DW_OP_plus_uconst, 5, DW_OP_stack_value)
; CHECK-NEXT: #dbg_value(i32 poison,
; CHECK-NEXT: #dbg_value(i8 %byte, *DW_OP_LLVM_convert, 8, DW_ATE_signed, DW_OP_LLVM_convert, 32,
; CHECK-NEXT: load atomic
; CHECK-NEXT: ret void
define internal void @unused() {
  ret void
}

define void @f(i32 %a, i8 %byte, ptr %p) !dbg !5 {
  %sum = add i32 %a, 5
    #dbg_value(i32 %sum, !6, !DIExpression(), !7)
  %quotient = sdiv i32 %sum, %a
    #dbg_value(i32 %quotient, !6, !DIExpression(), !7)
  %wide = sext i8 %byte to i32
    #dbg_value(i32 %wide, !6, !DIExpression(), !7)
  %seen = load atomic i32, ptr %p acquire, align 4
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
