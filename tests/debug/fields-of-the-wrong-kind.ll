; A field that refers to the wrong kind of node is left out, and the rest stays.
; EXPECT: 4
target triple = "spir64"

@table = addrspace(2) constant i32 4, !dbg !20

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) !dbg !4 {
  %four = load i32, ptr addrspace(2) @table, !dbg !6
    #dbg_value(i32 %four, !7, !DIExpression(), !6)
    #dbg_value(i32 %four, !11, !DIExpression(), !6)
  store i32 %four, ptr addrspace(1) %out, !dbg !6
  ret void, !dbg !6
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!3}
!0 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !1, emissionKind: FullDebug, enums: !2, retainedTypes: !2, globals: !{!20, !1}, imports: !{!1, !14})
!1 = !DIFile(filename: "fields.cl", directory: "", source: "")
!2 = !{!1, null, !"text"}
!3 = !{i32 2, !"Debug Info Version", i32 3}
!4 = distinct !DISubprogram(name: "test", scope: !2, file: !1, line: 1, type: !5, unit: !0, spFlags: DISPFlagDefinition, templateParams: !2, declaration: !1)
!5 = !DISubroutineType(types: !{null, !1, !8})
!6 = !DILocation(line: 2, scope: !4)
!7 = !DILocalVariable(name: "four", scope: !4, file: !1, line: 2, type: !8, unheardOf: !10)
!8 = !DIDerivedType(tag: DW_TAG_typedef, name: "word", scope: !6, file: !9, baseType: !9)
!9 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!10 = distinct !DILocation(line: 1, scope: 255)
!11 = !DILocalVariable(name: "box", scope: !4, file: !1, line: 2, type: !12)
!12 = !DICompositeType(tag: DW_TAG_structure_type, name: "Box", size: 32, scope: !"nowhere", baseType: !1, elements: !{null, !13, !6})
!13 = !DIDerivedType(tag: DW_TAG_member, name: "inside", scope: !12, baseType: !9, size: 32, extraData: !10)
!14 = !DIImportedEntity(tag: DW_TAG_imported_module, scope: !0, entity: !2)
!20 = !DIGlobalVariableExpression(var: !21, expr: !DIExpression())
!21 = distinct !DIGlobalVariable(name: "table", scope: !2, file: !1, line: 1, type: !9, isDefinition: true, declaration: !1)
