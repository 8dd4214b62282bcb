; A correct compiler keeps debug instructions out of the phis and from between a merge and its branch, and ends a value that was optimised away.
; EXPECT: 22
; SHOWS: 13 index = 0 1 2 3
; SHOWS: 13 total = 0 1 5 12
; SHOWS: 15 total = 22
; SHOWS: 15 index = ?
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-G1"
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) !dbg !9 {
entry:
  %in1.p = getelementptr inbounds i32, ptr addrspace(1) %in, i64 1, !dbg !100
  %n = load i32, ptr addrspace(1) %in1.p, align 4, !dbg !100
  br label %loop, !dbg !101
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ], !dbg !102
  %t = phi i32 [ 0, %entry ], [ %t.next, %loop ], !dbg !103
    #dbg_value(i32 %i, !20, !DIExpression(), !102)
    #dbg_value(i32 %t, !21, !DIExpression(), !102)
  %i64 = zext i32 %i to i64, !dbg !104
  %p = getelementptr inbounds i32, ptr addrspace(1) %in, i64 %i64, !dbg !104
  %v = load i32, ptr addrspace(1) %p, align 4, !dbg !104
  %t.next = add i32 %t, %v, !dbg !105
  %i.next = add i32 %i, 1, !dbg !106
  %more = icmp ult i32 %i.next, %n, !dbg !107
    #dbg_value(i32 %t.next, !21, !DIExpression(), !107)
  br i1 %more, label %loop, label %done, !dbg !101, !llvm.loop !23
done:
    #dbg_value(i32 poison, !20, !DIExpression(), !108)
  %out0.p = getelementptr inbounds i32, ptr addrspace(1) %out, i64 0, !dbg !109
  store i32 %t.next, ptr addrspace(1) %out0.p, align 4, !dbg !109
  ret void, !dbg !110
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3}

!0 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !1, producer: "throughline cases", isOptimized: true, runtimeVersion: 0, emissionKind: FullDebug)
!1 = !DIFile(filename: "debug-loop-phi-values.cl", directory: "/src")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !{i32 7, !"Dwarf Version", i32 5}
!4 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!5 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !4, size: 64, dwarfAddressSpace: 1)
!6 = !DISubroutineType(types: !{null, !5, !5})
!9 = distinct !DISubprogram(name: "test", scope: !1, file: !1, line: 10, type: !6, scopeLine: 10, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!20 = !DILocalVariable(name: "index", scope: !9, file: !1, line: 11, type: !4)
!21 = !DILocalVariable(name: "total", scope: !9, file: !1, line: 11, type: !4)
!22 = distinct !DILexicalBlock(scope: !9, file: !1, line: 12, column: 38)
!23 = distinct !{!23, !24}
!24 = !{!"llvm.loop.unroll.disable"}
!100 = !DILocation(line: 11, column: 11, scope: !9)
!101 = !DILocation(line: 12, column: 3, scope: !9)
!102 = !DILocation(line: 12, column: 8, scope: !9)
!103 = !DILocation(line: 13, column: 5, scope: !22)
!104 = !DILocation(line: 13, column: 14, scope: !22)
!105 = !DILocation(line: 13, column: 11, scope: !22)
!106 = !DILocation(line: 12, column: 34, scope: !9)
!107 = !DILocation(line: 12, column: 25, scope: !9)
!108 = !DILocation(line: 15, column: 3, scope: !9)
!109 = !DILocation(line: 15, column: 10, scope: !9)
!110 = !DILocation(line: 16, column: 1, scope: !9)
