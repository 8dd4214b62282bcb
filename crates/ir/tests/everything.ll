; One of each kind of record that bitcode has.
source_filename = "everything"
target datalayout = "e-p:32:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-G1"
target triple = "spir"

%pair = type <{ i8, { i32, ptr } }>
%0 = type opaque

$group = comdat largest

@text = private unnamed_addr addrspace(2) constant [4 x i8] c"a\22\0A\00", section "s", align 2, !dbg !20
@numbers = weak_odr hidden thread_local(localexec) global { [2 x i16], <2 x half>, i128, double, fp128, x86_fp80, float }
    { [2 x i16] [i16 -1, i16 2], <2 x half> splat (half 0xH3C00), i128 -18446744073709551617, double 0.1,
      fp128 0xL00000000000000013FFF000000000000, x86_fp80 0xK3FFF8000000000000001, float 0x7FF4000000000000 }, comdat($group)
@0 = external global %0
@"odd name" = global %pair <{ i8 poison, { i32, ptr } { i32 add (i32 ptrtoint (ptr @0 to i32), i32 1),
    ptr getelementptr inbounds nuw (i8, ptr @"odd name", i32 4) } }>
@other = internal alias i8, getelementptr (i8, ptr @"odd name", i32 1)

declare range(i32 -1, 9) i32 @variadic(ptr byval(%pair) align 8, ptr initializes((0, 4), (8, 12)) captures(address, ret: provenance), ...)
    memory(read, argmem: write) uwtable(sync) "key"="value"

define spir_func nofpclass(nan pinf) float @code(i32 signext %i, ptr %p, <2 x float> %v, target("spirv.Image", void, 1) %image) !dbg !4 {
entry:
  %slot = alloca %pair, i32 %i, align 16, !DIAssignID !12
    #dbg_assign(i1 poison, !7, !DIExpression(), !12, ptr %slot, !DIExpression(), !10)
    #dbg_declare(ptr %p, !8, !DIExpression(DW_OP_deref), !10)
  br label %loop, !dbg !10
loop:
  %count = phi i32 [ 0, %entry ], [ %next, %loop ]
    #dbg_value(i32 %next, !7, !DIExpression(DW_OP_LLVM_fragment, 0, 16), !11)
    #dbg_value(!DIArgList(i32 %count, i32 7), !7, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus, DW_OP_stack_value), !10)
    #dbg_label(!9, !10)
  %next = add nuw nsw i32 %count, 1, !dbg !11
  %more = icmp samesign ult i32 %next, %i, !dbg !11
  br i1 %more, label %loop, label %rest, !llvm.loop !13
rest:
  %0 = load atomic volatile i32, ptr %p syncscope("workgroup") acquire, align 4
  store atomic i32 %0, ptr %p syncscope("singlethread") release, align 4
  %1 = atomicrmw uinc_wrap ptr %p, i32 %0 seq_cst, align 8
  %2 = cmpxchg weak ptr %p, i32 %0, i32 %1 acq_rel monotonic, align 4
  fence seq_cst
  %3 = extractvalue { i32, i1 } %2, 1
  %4 = insertvalue { i32, i1 } %2, i1 true, 1
  %5 = getelementptr nusw %pair, ptr %slot, i32 %i, i32 1, i32 0
  %6 = shufflevector <2 x float> %v, <2 x float> poison, <3 x i32> <i32 1, i32 poison, i32 0>
  %7 = extractelement <3 x float> %6, i32 %i
  %8 = fneg nnan contract float %7
  %9 = insertelement <2 x float> %v, float %8, i64 0
  %10 = select fast i1 %3, float %7, float 1.5
  %11 = uitofp nneg i32 %i to float
  %12 = freeze float %11
  %13 = tail call i32 (ptr, ptr, ...) @variadic(ptr byval(%pair) align 8 %p, ptr null, float %12) nounwind [ "tag"(i32 %i) ]
  call void asm sideeffect "nop", ""()
  switch i32 %13, label %never [ i32 -2, label %done ]
never:
  unreachable
done:
  ret float %10
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}

!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus_14, file: !1, producer: "p", isOptimized: true, emissionKind: FullDebug,
    enums: !{!14}, globals: !{!20}, imports: !{!19}, macros: !{!22}, splitDebugInlining: false, nameTableKind: None)
!1 = !DIFile(filename: "a.cpp", directory: "/", checksumkind: CSK_MD5, checksum: "000102030405060708090a0b0c0d0e0f")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!4 = distinct !DISubprogram(name: "code", scope: !18, file: !1, line: 1, type: !DISubroutineType(types: !{null, !3}),
    flags: DIFlagPrototyped, spFlags: DISPFlagDefinition, unit: !0, keyInstructions: true, retainedNodes: !{!7},
    templateParams: !{!DITemplateTypeParameter(name: "T", type: !3), !DITemplateValueParameter(name: "N", type: !3, value: i32 4)})
!5 = distinct !DILexicalBlock(scope: !4, file: !1, line: 2, column: 3)
!6 = !DILexicalBlockFile(scope: !5, file: !1, discriminator: 2)
!7 = !DILocalVariable(name: "i", arg: 1, scope: !4, file: !1, line: 1, type: !3)
!8 = !DILocalVariable(name: "list", scope: !5, type: !15, align: 64)
!9 = !DILabel(scope: !4, name: "again", file: !1, line: 3)
!10 = !DILocation(line: 2, column: 300, scope: !6)
!11 = !DILocation(line: 70000, scope: !4, inlinedAt: !23, atomGroup: 2, atomRank: 1)
!12 = distinct !DIAssignID()
!13 = distinct !{!13, !{!"llvm.loop.mustprogress"}}
!14 = !DICompositeType(tag: DW_TAG_enumeration_type, baseType: !3, size: 32,
    elements: !{!DIEnumerator(name: "low", value: -3), !DIEnumerator(name: "high", value: 18446744073709551615, isUnsigned: true)})
!15 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "List", size: 96, elements: !{!16, !17}, identifier: "List")
!16 = !DIDerivedType(tag: DW_TAG_member, name: "next", scope: !15, size: 32,
    baseType: !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !15, size: 32, dwarfAddressSpace: 0))
!17 = !DIDerivedType(tag: DW_TAG_member, name: "items", scope: !15, size: 64, offset: 32,
    baseType: !DICompositeType(tag: DW_TAG_array_type, baseType: !3, elements: !{!DISubrange(count: 2, lowerBound: -1)}))
!18 = !DINamespace(name: "inner", scope: null, exportSymbols: true)
!19 = !DIImportedEntity(tag: DW_TAG_imported_module, scope: !0, entity: !18, file: !1, line: 9)
!20 = !DIGlobalVariableExpression(var: !21, expr: !DIExpression())
!21 = distinct !DIGlobalVariable(name: "text", scope: !0, type: !3, isLocal: true, isDefinition: true)
!22 = !DIMacroFile(file: !1, nodes: !{!DIMacro(type: DW_MACINFO_define, line: 1, name: "ONE", value: "1")})
!23 = distinct !DILocation(line: 3, scope: !5)
