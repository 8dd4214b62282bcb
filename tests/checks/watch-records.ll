; Records of optimised code: expressions, fragments that one path ends, and a value that is not there yet.
; FLAGS: --watch all
; EXPECT: 4
; PRINTS-JUST: 100%.c:2: count = -6
; PRINTS-JUST: 100%.c:2: count = <unavailable>
; PRINTS-JUST: 100%.c:2: count = 3
; PRINTS-JUST: 100%.c:3: pair = {low = 1, high = 4}
; PRINTS-JUST: 100%.c:3: pair = {low = 9, high = <unavailable>}
target triple = "spir64"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) !dbg !3 {
entry:
  %one = load i32, ptr addrspace(1) %in
  %second = getelementptr i32, ptr addrspace(1) %in, i64 1
  %four = load i32, ptr addrspace(1) %second
  #dbg_value(!DIArgList(i32 %one, i32 %four), !5, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_minus, DW_OP_constu, 2, DW_OP_mul, DW_OP_stack_value), !11)
  #dbg_value(i32 %later, !5, !DIExpression(), !11)
  #dbg_value(i32 %four, !5, !DIExpression(DW_OP_constu, 1, DW_OP_shra, DW_OP_plus_uconst, 1, DW_OP_stack_value), !11)
  #dbg_value(i32 %one, !6, !DIExpression(DW_OP_LLVM_fragment, 0, 32), !12)
  #dbg_value(i32 %four, !6, !DIExpression(DW_OP_LLVM_fragment, 32, 32), !12)
  %later = add i32 %one, %four
  %never = icmp eq i32 %later, 0
  br i1 %never, label %forget, label %end
forget:
  #dbg_value(i32 poison, !6, !DIExpression(DW_OP_LLVM_fragment, 32, 32), !12)
  br label %end
end:
  #dbg_value(i32 9, !6, !DIExpression(DW_OP_LLVM_fragment, 0, 32), !12)
  store i32 %four, ptr addrspace(1) %out
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "100%.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "test", file: !1, line: 1, type: !DISubroutineType(types: !{null}), spFlags: DISPFlagDefinition, unit: !0)
!4 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!5 = !DILocalVariable(name: "count", scope: !3, file: !1, line: 2, type: !4)
!6 = !DILocalVariable(name: "pair", scope: !3, file: !1, line: 3, type: !7)
!7 = !DICompositeType(tag: DW_TAG_structure_type, name: "Pair", file: !1, size: 64, elements: !{!8, !9})
!8 = !DIDerivedType(tag: DW_TAG_member, name: "low", scope: !7, baseType: !4, size: 32)
!9 = !DIDerivedType(tag: DW_TAG_member, name: "high", scope: !7, baseType: !4, size: 32, offset: 32)
!11 = !DILocation(line: 2, scope: !3)
!12 = !DILocation(line: 3, scope: !3)
