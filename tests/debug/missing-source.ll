; A source file that is missing is a warning. Types that lead back to themselves are described as far
; as they make sense.
; FLAGS: --embed-source
; WARNING: the source file `/nowhere/lost.cl` is not embedded
; CHECK: DebugLocalVariable
target triple = "spir64"

define spir_kernel void @test(i32 %x) !dbg !4 {
    #dbg_value(i32 %x, !6, !DIExpression(), !7)
  ret void, !dbg !7
}

!llvm.dbg.cu = !{!0}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: FullDebug, retainedTypes: !{!8, !9, !1})
!1 = !DIFile(filename: "lost.cl", directory: "/nowhere")
!4 = distinct !DISubprogram(name: "test", file: !1, line: 1, type: !5, spFlags: DISPFlagDefinition, unit: !0)
!5 = distinct !DIDerivedType(tag: DW_TAG_typedef, name: "itself", baseType: !5)
!6 = !DILocalVariable(name: "x", scope: !4, file: !1, line: 1, type: !5)
!7 = !DILocation(line: 1, scope: !4)
!8 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "inside", scope: !8, size: 8, elements: !{!DIDerivedType(tag: DW_TAG_member, name: "self", baseType: !8), !8})
!9 = distinct !DICompositeType(tag: DW_TAG_array_type, baseType: !9, elements: !{!DISubrange(count: -1)})
