; A correct compiler keeps two inlined copies of one function apart, and does not give code it adds at entry the location of the inlined record that comes first.
; EXPECT: 9 49
; SHOWS: 2 side = 3 7
; SHOWS: 2 @call = 11 12
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-G1"
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) !dbg !9 {
entry:
    #dbg_value(i32 3, !21, !DIExpression(), !100)
  %out0.p = getelementptr inbounds i32, ptr addrspace(1) %out, i64 0, !dbg !101
  store i32 9, ptr addrspace(1) %out0.p, align 4, !dbg !101
  %in2.p = getelementptr inbounds i32, ptr addrspace(1) %in, i64 2, !dbg !102
  %a = load i32, ptr addrspace(1) %in2.p, align 4, !dbg !102
    #dbg_value(i32 %a, !21, !DIExpression(), !103)
  %sq = mul i32 %a, %a, !dbg !104
  %out1.p = getelementptr inbounds i32, ptr addrspace(1) %out, i64 1, !dbg !105
  store i32 %sq, ptr addrspace(1) %out1.p, align 4, !dbg !105
  ret void, !dbg !106
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3}

!0 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !1, producer: "throughline cases", isOptimized: true, runtimeVersion: 0, emissionKind: FullDebug)
!1 = !DIFile(filename: "debug-inlined-first.cl", directory: "/src")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !{i32 7, !"Dwarf Version", i32 5}
!4 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!5 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !4, size: 64, dwarfAddressSpace: 1)
!6 = !DISubroutineType(types: !{null, !5, !5})
!9 = distinct !DISubprogram(name: "test", scope: !1, file: !1, line: 10, type: !6, scopeLine: 10, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!20 = distinct !DISubprogram(name: "square", scope: !1, file: !1, line: 1, type: !22, scopeLine: 1, flags: DIFlagPrototyped, spFlags: DISPFlagLocalToUnit | DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !{!21})
!21 = !DILocalVariable(name: "side", arg: 1, scope: !20, file: !1, line: 1, type: !4)
!22 = !DISubroutineType(types: !{null, !4})
!23 = distinct !DILocation(line: 11, column: 3, scope: !9)
!24 = distinct !DILocation(line: 12, column: 3, scope: !9)
!100 = !DILocation(line: 1, column: 16, scope: !20, inlinedAt: !23)
!101 = !DILocation(line: 2, column: 3, scope: !20, inlinedAt: !23)
!102 = !DILocation(line: 12, column: 19, scope: !9)
!103 = !DILocation(line: 1, column: 16, scope: !20, inlinedAt: !24)
!104 = !DILocation(line: 2, column: 15, scope: !20, inlinedAt: !24)
!105 = !DILocation(line: 2, column: 3, scope: !20, inlinedAt: !24)
!106 = !DILocation(line: 13, column: 1, scope: !9)
