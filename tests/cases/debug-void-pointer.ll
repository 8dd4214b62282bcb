; A correct compiler keeps variables of type void pointer, pointer to const and pointer without an address space, in valid SPIR-V.
; EXPECT: 19
; SHOWS: opencl 14 raw = in
; SHOWS: vulkan 14 raw = ?
; SHOWS: opencl 14 view = in
; SHOWS: vulkan 14 view = ?
; SHOWS: opencl 14 plain = in
; SHOWS: vulkan 14 plain = ?
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-G1"
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) !dbg !9 {
entry:
    #dbg_value(ptr addrspace(1) %in, !20, !DIExpression(), !100)
    #dbg_value(ptr addrspace(1) %in, !21, !DIExpression(), !101)
    #dbg_value(ptr addrspace(1) %in, !22, !DIExpression(), !102)
  %in6.p = getelementptr inbounds i32, ptr addrspace(1) %in, i64 6, !dbg !103
  %a = load i32, ptr addrspace(1) %in6.p, align 4, !dbg !103
  %out0.p = getelementptr inbounds i32, ptr addrspace(1) %out, i64 0, !dbg !104
  store i32 %a, ptr addrspace(1) %out0.p, align 4, !dbg !104
  ret void, !dbg !105
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3}

!0 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !1, producer: "throughline cases", isOptimized: true, runtimeVersion: 0, emissionKind: FullDebug)
!1 = !DIFile(filename: "debug-void-pointer.cl", directory: "/src")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !{i32 7, !"Dwarf Version", i32 5}
!4 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!5 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !4, size: 64, dwarfAddressSpace: 1)
!6 = !DISubroutineType(types: !{null, !5, !5})
!9 = distinct !DISubprogram(name: "test", scope: !1, file: !1, line: 10, type: !6, scopeLine: 10, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!20 = !DILocalVariable(name: "raw", scope: !9, file: !1, line: 11, type: !23)
!21 = !DILocalVariable(name: "view", scope: !9, file: !1, line: 12, type: !24)
!22 = !DILocalVariable(name: "plain", scope: !9, file: !1, line: 13, type: !26)
!23 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: null, size: 64, dwarfAddressSpace: 1)
!24 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !25, size: 64, dwarfAddressSpace: 1)
!25 = !DIDerivedType(tag: DW_TAG_const_type, baseType: !4)
!26 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !4, size: 64)
!100 = !DILocation(line: 11, column: 16, scope: !9)
!101 = !DILocation(line: 12, column: 21, scope: !9)
!102 = !DILocation(line: 13, column: 8, scope: !9)
!103 = !DILocation(line: 14, column: 12, scope: !9)
!104 = !DILocation(line: 14, column: 10, scope: !9)
!105 = !DILocation(line: 15, column: 1, scope: !9)
