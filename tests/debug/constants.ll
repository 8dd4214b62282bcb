; A constant takes its width and sign from the variable. One whose type the code lacks ends the range.
; TARGETS: opencl
; SHOWS: 2 negative = 0xFFFFFFFF
; SHOWS: 2 positive = 255
; SHOWS: 2 flag = 1
; SHOWS: 2 ratio = 0.25f
; SHOWS: 2 precise = ?
; SHOWS: 2 pair = 8,9
; SHOWS: 2 later = ?
; SHOWS: 3 later = 1
; SHOWS: 3 below = 0xFFFFFFFC
; SHOWS: 3 negative = ?
; SHOWS: 3 positive = ?
; SHOWS: 3 flag = 1
; EXPECT: 1
target triple = "spir64"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) !dbg !4 {
    #dbg_value(i8 -1, !10, !DIExpression(), !20)
    #dbg_value(i8 -1, !11, !DIExpression(), !20)
    #dbg_value(i1 true, !12, !DIExpression(), !20)
    #dbg_value(float 0.25, !13, !DIExpression(DW_OP_constu, 0, DW_OP_swap, DW_OP_xderef), !20)
    #dbg_value(double 0.25, !14, !DIExpression(), !20)
    #dbg_value(<2 x i32> <i32 8, i32 9>, !15, !DIExpression(), !20)
    #dbg_value(i32 %one, !16, !DIExpression(), !20)
  %one = load i32, ptr addrspace(1) %in, !dbg !20
    #dbg_value(!DIArgList(i32 %one), !16, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_stack_value), !21)
    #dbg_value(i32 %one, !17, !DIExpression(DW_OP_constu, 18446744073709551611, DW_OP_plus, DW_OP_stack_value), !21)
    #dbg_value(i64 u0x500000007, !11, !DIExpression(DW_OP_LLVM_convert, 64, DW_ATE_unsigned, DW_OP_LLVM_convert, 8, DW_ATE_unsigned, DW_OP_stack_value), !21)
    #dbg_value(i32 257, !12, !DIExpression(DW_OP_LLVM_convert, 32, DW_ATE_unsigned, DW_OP_LLVM_convert, 8, DW_ATE_unsigned, DW_OP_stack_value), !21)
    #dbg_value(i32 %one, !10, !DIExpression(DW_OP_constu, 3, DW_OP_shl, DW_OP_stack_value), !21)
  store i32 %one, ptr addrspace(1) %out, !dbg !21
  ret void, !dbg !21
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_Zig, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "constants.zig", directory: "/src")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!4 = distinct !DISubprogram(name: "test", file: !1, line: 1, type: !DISubroutineType(types: !{null}), spFlags: DISPFlagDefinition, unit: !0)
!5 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!6 = !DIBasicType(name: "uint", size: 32, encoding: DW_ATE_unsigned)
!10 = !DILocalVariable(name: "negative", scope: !4, file: !1, line: 1, type: !5)
!11 = !DILocalVariable(name: "positive", scope: !4, file: !1, line: 1, type: !6)
!12 = !DILocalVariable(name: "flag", scope: !4, file: !1, line: 1, type: !DIBasicType(name: "bool", size: 8, encoding: DW_ATE_boolean))
!13 = !DILocalVariable(name: "ratio", scope: !4, file: !1, line: 1, type: !DIBasicType(name: "float", size: 32, encoding: DW_ATE_float))
!14 = !DILocalVariable(name: "precise", scope: !4, file: !1, line: 1, type: !DIBasicType(name: "double", size: 64, encoding: DW_ATE_float))
!15 = !DILocalVariable(name: "pair", scope: !4, file: !1, line: 1, type: !DICompositeType(tag: DW_TAG_array_type, baseType: !6, size: 64, flags: DIFlagVector, elements: !{!DISubrange(count: 2)}))
!16 = !DILocalVariable(name: "later", scope: !4, file: !1, line: 1, type: !5)
!17 = !DILocalVariable(name: "below", scope: !4, file: !1, line: 1, type: !5)
!20 = !DILocation(line: 2, scope: !4)
!21 = !DILocation(line: 3, scope: !4)
