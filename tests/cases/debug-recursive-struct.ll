; A correct compiler describes a struct that points to itself with both members, in valid SPIR-V and without forward references.
; EXPECT: 10
; CHECK: "weight"
; CHECK: "next"
; SHOWS: opencl 13 link = 10,_,_,_
; SHOWS: vulkan 13 link = 10,?,?,?
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-G1"
target triple = "spir64-unknown-unknown"

%Link = type { i32, ptr }

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) !dbg !9 {
entry:
  %link = alloca %Link, align 8
    #dbg_declare(ptr %link, !20, !DIExpression(), !100)
  %in3.p = getelementptr inbounds i32, ptr addrspace(1) %in, i64 3, !dbg !101
  %a = load i32, ptr addrspace(1) %in3.p, align 4, !dbg !101
  store i32 %a, ptr %link, align 8, !dbg !102
  %next.p = getelementptr inbounds %Link, ptr %link, i32 0, i32 1, !dbg !103
  store ptr %link, ptr %next.p, align 8, !dbg !104
  %next = load ptr, ptr %next.p, align 8, !dbg !105
  %w = load i32, ptr %next, align 8, !dbg !106
  %out0.p = getelementptr inbounds i32, ptr addrspace(1) %out, i64 0, !dbg !107
  store i32 %w, ptr addrspace(1) %out0.p, align 4, !dbg !107
  ret void, !dbg !108
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3}

!0 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !1, producer: "throughline cases", isOptimized: false, runtimeVersion: 0, emissionKind: FullDebug)
!1 = !DIFile(filename: "debug-recursive-struct.cl", directory: "/src")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !{i32 7, !"Dwarf Version", i32 5}
!4 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!5 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !4, size: 64, dwarfAddressSpace: 1)
!6 = !DISubroutineType(types: !{null, !5, !5})
!9 = distinct !DISubprogram(name: "test", scope: !1, file: !1, line: 10, type: !6, scopeLine: 10, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition, unit: !0)
!20 = !DILocalVariable(name: "link", scope: !9, file: !1, line: 11, type: !21)
!21 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "Link", file: !1, line: 1, size: 128, elements: !{!22, !23})
!22 = !DIDerivedType(tag: DW_TAG_member, name: "weight", scope: !21, file: !1, line: 2, baseType: !4, size: 32)
!23 = !DIDerivedType(tag: DW_TAG_member, name: "next", scope: !21, file: !1, line: 3, baseType: !24, size: 64, offset: 64)
!24 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !21, size: 64, dwarfAddressSpace: 0)
!100 = !DILocation(line: 11, column: 8, scope: !9)
!101 = !DILocation(line: 11, column: 17, scope: !9)
!102 = !DILocation(line: 11, column: 15, scope: !9)
!103 = !DILocation(line: 12, column: 8, scope: !9)
!104 = !DILocation(line: 12, column: 13, scope: !9)
!105 = !DILocation(line: 13, column: 17, scope: !9)
!106 = !DILocation(line: 13, column: 23, scope: !9)
!107 = !DILocation(line: 13, column: 10, scope: !9)
!108 = !DILocation(line: 14, column: 1, scope: !9)
