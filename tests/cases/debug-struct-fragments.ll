; A correct compiler binds each piece of a split struct to the right member; for RenderDoc that takes DebugValue indexes, not a Fragment operation.
; EXPECT: 26
; SHOWS: 12 span = 7,19
; SHOWS: 13 span = 7,26
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-G1"
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) !dbg !9 {
entry:
  %in2.p = getelementptr inbounds i32, ptr addrspace(1) %in, i64 2, !dbg !100
  %lo = load i32, ptr addrspace(1) %in2.p, align 4, !dbg !100
    #dbg_value(i32 %lo, !20, !DIExpression(DW_OP_LLVM_fragment, 0, 32), !101)
  %in6.p = getelementptr inbounds i32, ptr addrspace(1) %in, i64 6, !dbg !102
  %hi = load i32, ptr addrspace(1) %in6.p, align 4, !dbg !102
    #dbg_value(i32 %hi, !20, !DIExpression(DW_OP_LLVM_fragment, 32, 32), !101)
  %grown = add i32 %hi, %lo, !dbg !103
    #dbg_value(i32 %grown, !20, !DIExpression(DW_OP_LLVM_fragment, 32, 32), !103)
  %out0.p = getelementptr inbounds i32, ptr addrspace(1) %out, i64 0, !dbg !104
  store i32 %grown, ptr addrspace(1) %out0.p, align 4, !dbg !104
  ret void, !dbg !105
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3}

!0 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !1, producer: "throughline cases", isOptimized: true, runtimeVersion: 0, emissionKind: FullDebug)
!1 = !DIFile(filename: "debug-struct-fragments.cl", directory: "/src")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !{i32 7, !"Dwarf Version", i32 5}
!4 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!5 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !4, size: 64, dwarfAddressSpace: 1)
!6 = !DISubroutineType(types: !{null, !5, !5})
!9 = distinct !DISubprogram(name: "test", scope: !1, file: !1, line: 10, type: !6, scopeLine: 10, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!20 = !DILocalVariable(name: "span", scope: !9, file: !1, line: 11, type: !21)
!21 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "Span", file: !1, line: 1, size: 64, elements: !{!22, !23})
!22 = !DIDerivedType(tag: DW_TAG_member, name: "low", scope: !21, file: !1, line: 2, baseType: !4, size: 32)
!23 = !DIDerivedType(tag: DW_TAG_member, name: "high", scope: !21, file: !1, line: 3, baseType: !4, size: 32, offset: 32)
!100 = !DILocation(line: 11, column: 16, scope: !9)
!101 = !DILocation(line: 11, column: 8, scope: !9)
!102 = !DILocation(line: 11, column: 23, scope: !9)
!103 = !DILocation(line: 12, column: 13, scope: !9)
!104 = !DILocation(line: 13, column: 10, scope: !9)
!105 = !DILocation(line: 14, column: 1, scope: !9)
