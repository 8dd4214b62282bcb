; A correct compiler never fails on a debug expression: it shows the computed value, or shows the variable as unavailable, never a wrong value.
; EXPECT: 52
; No target's expressions can take two values, multiply or extend a sign.
; SHOWS: 14 sum = ?
; SHOWS: 14 scaled = ?
; SHOWS: 14 wide = ?
; Vulkan's debuggers compute nothing, but the others add and subtract.
; SHOWS: opencl 14 next = 9
; SHOWS: dxil 14 next = 9
; SHOWS: vulkan 14 next = ?
; SHOWS: opencl 14 less = 10
; SHOWS: dxil 14 less = 10
; SHOWS: vulkan 14 less = ?
; A list of one value is that value.
; SHOWS: 14 copy = 13
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-G1"
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) !dbg !9 {
entry:
  %in1.p = getelementptr inbounds i32, ptr addrspace(1) %in, i64 1, !dbg !100
  %a = load i32, ptr addrspace(1) %in1.p, align 4, !dbg !100
  %in4.p = getelementptr inbounds i32, ptr addrspace(1) %in, i64 4, !dbg !101
  %b = load i32, ptr addrspace(1) %in4.p, align 4, !dbg !101
    #dbg_value(!DIArgList(i32 %a, i32 %b), !20, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus, DW_OP_stack_value), !102)
    #dbg_value(i32 %a, !21, !DIExpression(DW_OP_constu, 6, DW_OP_mul, DW_OP_stack_value), !103)
    #dbg_value(i32 %b, !22, !DIExpression(DW_OP_LLVM_convert, 32, DW_ATE_signed, DW_OP_LLVM_convert, 64, DW_ATE_signed, DW_OP_stack_value), !104)
    #dbg_value(i32 %a, !24, !DIExpression(DW_OP_plus_uconst, 5, DW_OP_stack_value), !104)
    #dbg_value(i32 %b, !25, !DIExpression(DW_OP_constu, 3, DW_OP_minus, DW_OP_stack_value), !104)
    #dbg_value(!DIArgList(i32 %b), !26, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_stack_value), !104)
  %r = mul i32 %a, %b, !dbg !105
  %out0.p = getelementptr inbounds i32, ptr addrspace(1) %out, i64 0, !dbg !106
  store i32 %r, ptr addrspace(1) %out0.p, align 4, !dbg !106
  ret void, !dbg !107
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3}

!0 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !1, producer: "throughline cases", isOptimized: true, runtimeVersion: 0, emissionKind: FullDebug)
!1 = !DIFile(filename: "debug-salvaged-expression.cl", directory: "/src")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !{i32 7, !"Dwarf Version", i32 5}
!4 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!5 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !4, size: 64, dwarfAddressSpace: 1)
!6 = !DISubroutineType(types: !{null, !5, !5})
!9 = distinct !DISubprogram(name: "test", scope: !1, file: !1, line: 10, type: !6, scopeLine: 10, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!20 = !DILocalVariable(name: "sum", scope: !9, file: !1, line: 11, type: !4)
!21 = !DILocalVariable(name: "scaled", scope: !9, file: !1, line: 12, type: !4)
!22 = !DILocalVariable(name: "wide", scope: !9, file: !1, line: 13, type: !23)
!23 = !DIBasicType(name: "long", size: 64, encoding: DW_ATE_signed)
!24 = !DILocalVariable(name: "next", scope: !9, file: !1, line: 13, type: !4)
!25 = !DILocalVariable(name: "less", scope: !9, file: !1, line: 13, type: !4)
!26 = !DILocalVariable(name: "copy", scope: !9, file: !1, line: 13, type: !4)
!100 = !DILocation(line: 11, column: 13, scope: !9)
!101 = !DILocation(line: 11, column: 21, scope: !9)
!102 = !DILocation(line: 11, column: 7, scope: !9)
!103 = !DILocation(line: 12, column: 7, scope: !9)
!104 = !DILocation(line: 13, column: 8, scope: !9)
!105 = !DILocation(line: 14, column: 18, scope: !9)
!106 = !DILocation(line: 14, column: 10, scope: !9)
!107 = !DILocation(line: 15, column: 1, scope: !9)
