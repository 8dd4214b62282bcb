; A correct compiler accepts a source language SPIR-V has no number for and a module with no DWARF version, and keeps its lines and variables.
; EXPECT: 30
; SHOWS: 12 item = 28
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-G1"
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) !dbg !9 {
entry:
  %in9.p = getelementptr inbounds i32, ptr addrspace(1) %in, i64 9, !dbg !100
  %a = load i32, ptr addrspace(1) %in9.p, align 4, !dbg !100
    #dbg_value(i32 %a, !20, !DIExpression(), !100)
  %r = add i32 %a, 2, !dbg !101
  %out0.p = getelementptr inbounds i32, ptr addrspace(1) %out, i64 0, !dbg !101
  store i32 %r, ptr addrspace(1) %out0.p, align 4, !dbg !101
  ret void, !dbg !102
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}

!0 = distinct !DICompileUnit(language: DW_LANG_Julia, file: !1, producer: "throughline cases", isOptimized: true, runtimeVersion: 0, emissionKind: FullDebug)
!1 = !DIFile(filename: "debug-other-language.jl", directory: "/src")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!4 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!5 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !4, size: 64, dwarfAddressSpace: 1)
!6 = !DISubroutineType(types: !{null, !5, !5})
!9 = distinct !DISubprogram(name: "test", scope: !1, file: !1, line: 10, type: !6, scopeLine: 10, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!20 = !DILocalVariable(name: "item", scope: !9, file: !1, line: 11, type: !4)
!100 = !DILocation(line: 11, column: 0, scope: !9)
!101 = !DILocation(line: 12, column: 0, scope: !9)
!102 = !DILocation(line: 0, column: 0, scope: !9)
