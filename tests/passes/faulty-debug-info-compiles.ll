; Faulty debug info is a warning, and the output is valid.
; FLAGS: -O1
; WARNING: retains a node that is not its own
; WARNING: a location is in the scope of another function
target triple = "spir64"

define spir_kernel void @f(i32 %a, ptr addrspace(1) %p) !dbg !5 {
  %sum = add i32 %a, 1, !dbg !DILocation(line: 20, scope: !8)
    #dbg_value(i32 %sum, !6, !DIExpression(), !DILocation(line: 21, scope: !8, inlinedAt: !7))
  store i32 %sum, ptr addrspace(1) %p, !dbg !DILocation(line: 22, scope: !9)
    #dbg_value(i32 %a, !6, !DIExpression(DW_OP_LLVM_fragment, 16, 32), !7)
    #dbg_value(i32 %a, !6, !DIExpression(DW_OP_stack_value, DW_OP_deref), !7)
  call spir_func void @g()
  ret void, !dbg !DILocation(line: 7, scope: !5)
}

define spir_func void @g() !dbg !8 {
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
!8 = distinct !DISubprogram(name: "g", file: !1, line: 19, retainedNodes: !{!6}, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!9 = distinct !DILexicalBlock(scope: !9, file: !1)
