; smooth.cu, as Clang 23 compiles it for CUDA with -O1 -g (docs/front-ends.md has the command).
source_filename = "examples/cuda/smooth.cu"
target datalayout = "e-p6:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

@_ZZ6smoothPfPKfjE4tile = internal unnamed_addr addrspace(3) global [65 x float] undef, align 4, !dbg !0

; Function Attrs: convergent mustprogress noinline norecurse nounwind
define dso_local ptx_kernel void @_Z6smoothPfPKfj(ptr nofree noundef writeonly captures(none) %0, ptr nofree noundef readonly captures(none) %1, i32 noundef %2) local_unnamed_addr #0 !dbg !2 {
    #dbg_value(ptr %0, !81, !DIExpression(), !100)
    #dbg_value(ptr %1, !82, !DIExpression(), !100)
    #dbg_value(i32 %2, !83, !DIExpression(), !100)
  %4 = tail call noundef i32 @llvm.nvvm.read.ptx.sreg.ctaid.x(), !dbg !101
  %5 = shl i32 %4, 6, !dbg !104
  %6 = tail call noundef i32 @llvm.nvvm.read.ptx.sreg.tid.x(), !dbg !105
  %7 = add i32 %5, %6, !dbg !108
    #dbg_value(i32 %7, !84, !DIExpression(), !100)
  %8 = add nuw nsw i32 %6, 1, !dbg !109
    #dbg_value(i32 %8, !85, !DIExpression(), !100)
  %9 = zext i32 %7 to i64, !dbg !110
  %10 = getelementptr inbounds nuw [4 x i8], ptr %1, i64 %9, !dbg !110
  %11 = load float, ptr %10, align 4, !dbg !110, !tbaa !111
  %12 = zext nneg i32 %8 to i64, !dbg !113
  %13 = getelementptr inbounds nuw [4 x i8], ptr addrspacecast (ptr addrspace(3) @_ZZ6smoothPfPKfjE4tile to ptr), i64 %12, !dbg !113
  store float %11, ptr %13, align 4, !dbg !114, !tbaa !111
  %14 = icmp eq i32 %6, 0, !dbg !115
  br i1 %14, label %15, label %20, !dbg !115

15:                                               ; preds = %3
  %16 = tail call i32 @llvm.usub.sat.i32(i32 %7, i32 1), !dbg !117
  %17 = zext i32 %16 to i64, !dbg !118
  %18 = getelementptr inbounds nuw [4 x i8], ptr %1, i64 %17, !dbg !118
  %19 = load float, ptr %18, align 4, !dbg !118, !tbaa !111
  store float %19, ptr addrspacecast (ptr addrspace(3) @_ZZ6smoothPfPKfjE4tile to ptr), align 4, !dbg !119, !tbaa !111
  br label %20, !dbg !120

20:                                               ; preds = %15, %3
  %21 = icmp eq i32 %8, 64, !dbg !121
  br i1 %21, label %22, label %29, !dbg !121

22:                                               ; preds = %20
  %23 = add i32 %7, 1, !dbg !123
  %24 = icmp ult i32 %23, %2, !dbg !124
  %25 = select i1 %24, i32 %23, i32 %7, !dbg !125
  %26 = zext i32 %25 to i64, !dbg !126
  %27 = getelementptr inbounds nuw [4 x i8], ptr %1, i64 %26, !dbg !126
  %28 = load float, ptr %27, align 4, !dbg !126, !tbaa !111
  store float %28, ptr getelementptr inbounds nuw (i8, ptr addrspacecast (ptr addrspace(3) @_ZZ6smoothPfPKfjE4tile to ptr), i64 260), align 4, !dbg !127, !tbaa !111
  br label %29, !dbg !128

29:                                               ; preds = %22, %20
  tail call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0), !dbg !129
  %30 = zext nneg i32 %6 to i64, !dbg !130
  %31 = getelementptr inbounds nuw [4 x i8], ptr addrspacecast (ptr addrspace(3) @_ZZ6smoothPfPKfjE4tile to ptr), i64 %30, !dbg !130
  %32 = load float, ptr %31, align 4, !dbg !130, !tbaa !111
  %33 = load float, ptr %13, align 4, !dbg !131, !tbaa !111
  %34 = fadd contract float %32, %33, !dbg !132
  %35 = zext nneg i32 %6 to i64, !dbg !133
  %36 = getelementptr inbounds nuw [4 x i8], ptr addrspacecast (ptr addrspace(3) @_ZZ6smoothPfPKfjE4tile to ptr), i64 %35, !dbg !133
  %37 = getelementptr inbounds nuw i8, ptr %36, i64 8, !dbg !133
  %38 = load float, ptr %37, align 4, !dbg !133, !tbaa !111
  %39 = fadd contract float %34, %38, !dbg !134
    #dbg_value(float %39, !86, !DIExpression(), !100)
  %40 = fdiv contract float %39, 3.000000e+00, !dbg !135
  %41 = getelementptr inbounds nuw [4 x i8], ptr %0, i64 %9, !dbg !136
  store float %40, ptr %41, align 4, !dbg !137, !tbaa !111
  ret void, !dbg !138
}

; Function Attrs: convergent nocallback nounwind
declare void @llvm.nvvm.barrier.cta.sync.aligned.all(i32) #1

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 2147483647) i32 @llvm.nvvm.read.ptx.sreg.ctaid.x() #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.nvvm.read.ptx.sreg.tid.x() #2

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.usub.sat.i32(i32, i32) #3

attributes #0 = { convergent mustprogress noinline norecurse nounwind "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="sm_80" "target-features"="+ptx80,+sm_80" "uniform-work-group-size" }
attributes #1 = { convergent nocallback nounwind }
attributes #2 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #3 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }

!llvm.dbg.cu = !{!13}
!llvm.module.flags = !{!90, !91, !92, !93, !94}
!llvm.errno.tbaa = !{!95}

!0 = !DIGlobalVariableExpression(var: !1, expr: !DIExpression(DW_OP_constu, 8, DW_OP_swap, DW_OP_xderef))
!1 = distinct !DIGlobalVariable(name: "tile", scope: !2, file: !3, line: 7, type: !87, isLocal: true, isDefinition: true)
!2 = distinct !DISubprogram(name: "smooth", linkageName: "_Z6smoothPfPKfj", scope: !3, file: !3, line: 6, type: !4, scopeLine: 6, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !13, retainedNodes: !80)
!3 = !DIFile(filename: "examples/cuda/smooth.cu", directory: ".")
!4 = !DISubroutineType(types: !5)
!5 = !{null, !6, !8, !10}
!6 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !7, size: 64)
!7 = !DIBasicType(name: "float", size: 32, encoding: DW_ATE_float)
!8 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !9, size: 64)
!9 = !DIDerivedType(tag: DW_TAG_const_type, baseType: !7)
!10 = !DIDerivedType(tag: DW_TAG_typedef, name: "uint", file: !11, line: 9, baseType: !12)
!11 = !DIFile(filename: "examples/cuda/prelude.h", directory: ".")
!12 = !DIBasicType(name: "unsigned int", size: 32, encoding: DW_ATE_unsigned)
!13 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus_14, file: !3, isOptimized: true, runtimeVersion: 0, emissionKind: FullDebug, retainedTypes: !14, globals: !76, splitDebugInlining: false, nameTableKind: None)
!14 = !{!15, !48}
!15 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "__cuda_builtin_blockIdx_t", file: !16, line: 65, size: 8, flags: DIFlagTypePassByReference, elements: !17, identifier: "_ZTS25__cuda_builtin_blockIdx_t")
!16 = !DIFile(filename: "__clang_cuda_builtin_vars.h", directory: "")
!17 = !{!18, !21, !22, !23, !29, !33, !37, !41, !44}
!18 = !DISubprogram(name: "__fetch_builtin_x", linkageName: "_ZN25__cuda_builtin_blockIdx_t17__fetch_builtin_xEv", scope: !15, file: !16, line: 66, type: !19, scopeLine: 66, flags: DIFlagPrototyped | DIFlagStaticMember, spFlags: DISPFlagOptimized)
!19 = !DISubroutineType(types: !20)
!20 = !{!12}
!21 = !DISubprogram(name: "__fetch_builtin_y", linkageName: "_ZN25__cuda_builtin_blockIdx_t17__fetch_builtin_yEv", scope: !15, file: !16, line: 67, type: !19, scopeLine: 67, flags: DIFlagPrototyped | DIFlagStaticMember, spFlags: DISPFlagOptimized)
!22 = !DISubprogram(name: "__fetch_builtin_z", linkageName: "_ZN25__cuda_builtin_blockIdx_t17__fetch_builtin_zEv", scope: !15, file: !16, line: 68, type: !19, scopeLine: 68, flags: DIFlagPrototyped | DIFlagStaticMember, spFlags: DISPFlagOptimized)
!23 = !DISubprogram(name: "operator dim3", linkageName: "_ZNK25__cuda_builtin_blockIdx_tcv4dim3Ev", scope: !15, file: !16, line: 71, type: !24, scopeLine: 71, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!24 = !DISubroutineType(types: !25)
!25 = !{!26, !27}
!26 = !DICompositeType(tag: DW_TAG_structure_type, name: "dim3", file: !16, line: 15, flags: DIFlagFwdDecl | DIFlagNonTrivial, identifier: "_ZTS4dim3")
!27 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !28, size: 64, flags: DIFlagArtificial | DIFlagObjectPointer)
!28 = !DIDerivedType(tag: DW_TAG_const_type, baseType: !15)
!29 = !DISubprogram(name: "operator uint3", linkageName: "_ZNK25__cuda_builtin_blockIdx_tcv5uint3Ev", scope: !15, file: !16, line: 72, type: !30, scopeLine: 72, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!30 = !DISubroutineType(types: !31)
!31 = !{!32, !27}
!32 = !DICompositeType(tag: DW_TAG_structure_type, name: "uint3", file: !16, line: 14, flags: DIFlagFwdDecl | DIFlagNonTrivial, identifier: "_ZTS5uint3")
!33 = !DISubprogram(name: "__cuda_builtin_blockIdx_t", linkageName: "_ZN25__cuda_builtin_blockIdx_tC4Ev", scope: !15, file: !16, line: 75, type: !34, scopeLine: 75, flags: DIFlagPrivate | DIFlagPrototyped, spFlags: DISPFlagOptimized | DISPFlagDeleted)
!34 = !DISubroutineType(types: !35)
!35 = !{null, !36}
!36 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !15, size: 64, flags: DIFlagArtificial | DIFlagObjectPointer)
!37 = !DISubprogram(name: "__cuda_builtin_blockIdx_t", linkageName: "_ZN25__cuda_builtin_blockIdx_tC4ERKS_", scope: !15, file: !16, line: 75, type: !38, scopeLine: 75, flags: DIFlagPrivate | DIFlagPrototyped, spFlags: DISPFlagOptimized | DISPFlagDeleted)
!38 = !DISubroutineType(types: !39)
!39 = !{null, !36, !40}
!40 = !DIDerivedType(tag: DW_TAG_reference_type, baseType: !28, size: 64)
!41 = !DISubprogram(name: "operator=", linkageName: "_ZNK25__cuda_builtin_blockIdx_taSERKS_", scope: !15, file: !16, line: 75, type: !42, scopeLine: 75, flags: DIFlagPrivate | DIFlagPrototyped, spFlags: DISPFlagOptimized | DISPFlagDeleted)
!42 = !DISubroutineType(types: !43)
!43 = !{null, !27, !40}
!44 = !DISubprogram(name: "operator&", linkageName: "_ZNK25__cuda_builtin_blockIdx_tadEv", scope: !15, file: !16, line: 75, type: !45, scopeLine: 75, flags: DIFlagPrivate | DIFlagPrototyped, spFlags: DISPFlagOptimized | DISPFlagDeleted)
!45 = !DISubroutineType(types: !46)
!46 = !{!47, !27}
!47 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !15, size: 64)
!48 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "__cuda_builtin_threadIdx_t", file: !16, line: 52, size: 8, flags: DIFlagTypePassByReference, elements: !49, identifier: "_ZTS26__cuda_builtin_threadIdx_t")
!49 = !{!50, !51, !52, !53, !58, !61, !65, !69, !72}
!50 = !DISubprogram(name: "__fetch_builtin_x", linkageName: "_ZN26__cuda_builtin_threadIdx_t17__fetch_builtin_xEv", scope: !48, file: !16, line: 53, type: !19, scopeLine: 53, flags: DIFlagPrototyped | DIFlagStaticMember, spFlags: DISPFlagOptimized)
!51 = !DISubprogram(name: "__fetch_builtin_y", linkageName: "_ZN26__cuda_builtin_threadIdx_t17__fetch_builtin_yEv", scope: !48, file: !16, line: 54, type: !19, scopeLine: 54, flags: DIFlagPrototyped | DIFlagStaticMember, spFlags: DISPFlagOptimized)
!52 = !DISubprogram(name: "__fetch_builtin_z", linkageName: "_ZN26__cuda_builtin_threadIdx_t17__fetch_builtin_zEv", scope: !48, file: !16, line: 55, type: !19, scopeLine: 55, flags: DIFlagPrototyped | DIFlagStaticMember, spFlags: DISPFlagOptimized)
!53 = !DISubprogram(name: "operator dim3", linkageName: "_ZNK26__cuda_builtin_threadIdx_tcv4dim3Ev", scope: !48, file: !16, line: 58, type: !54, scopeLine: 58, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!54 = !DISubroutineType(types: !55)
!55 = !{!26, !56}
!56 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !57, size: 64, flags: DIFlagArtificial | DIFlagObjectPointer)
!57 = !DIDerivedType(tag: DW_TAG_const_type, baseType: !48)
!58 = !DISubprogram(name: "operator uint3", linkageName: "_ZNK26__cuda_builtin_threadIdx_tcv5uint3Ev", scope: !48, file: !16, line: 59, type: !59, scopeLine: 59, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!59 = !DISubroutineType(types: !60)
!60 = !{!32, !56}
!61 = !DISubprogram(name: "__cuda_builtin_threadIdx_t", linkageName: "_ZN26__cuda_builtin_threadIdx_tC4Ev", scope: !48, file: !16, line: 62, type: !62, scopeLine: 62, flags: DIFlagPrivate | DIFlagPrototyped, spFlags: DISPFlagOptimized | DISPFlagDeleted)
!62 = !DISubroutineType(types: !63)
!63 = !{null, !64}
!64 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !48, size: 64, flags: DIFlagArtificial | DIFlagObjectPointer)
!65 = !DISubprogram(name: "__cuda_builtin_threadIdx_t", linkageName: "_ZN26__cuda_builtin_threadIdx_tC4ERKS_", scope: !48, file: !16, line: 62, type: !66, scopeLine: 62, flags: DIFlagPrivate | DIFlagPrototyped, spFlags: DISPFlagOptimized | DISPFlagDeleted)
!66 = !DISubroutineType(types: !67)
!67 = !{null, !64, !68}
!68 = !DIDerivedType(tag: DW_TAG_reference_type, baseType: !57, size: 64)
!69 = !DISubprogram(name: "operator=", linkageName: "_ZNK26__cuda_builtin_threadIdx_taSERKS_", scope: !48, file: !16, line: 62, type: !70, scopeLine: 62, flags: DIFlagPrivate | DIFlagPrototyped, spFlags: DISPFlagOptimized | DISPFlagDeleted)
!70 = !DISubroutineType(types: !71)
!71 = !{null, !56, !68}
!72 = !DISubprogram(name: "operator&", linkageName: "_ZNK26__cuda_builtin_threadIdx_tadEv", scope: !48, file: !16, line: 62, type: !73, scopeLine: 62, flags: DIFlagPrivate | DIFlagPrototyped, spFlags: DISPFlagOptimized | DISPFlagDeleted)
!73 = !DISubroutineType(types: !74)
!74 = !{!75, !56}
!75 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !48, size: 64)
!76 = !{!77}
!77 = !DIGlobalVariableExpression(var: !78, expr: !DIExpression(DW_OP_constu, 64, DW_OP_stack_value))
!78 = distinct !DIGlobalVariable(name: "BLOCK", scope: !13, file: !3, line: 4, type: !79, isLocal: true, isDefinition: true)
!79 = !DIDerivedType(tag: DW_TAG_const_type, baseType: !10)
!80 = !{!81, !82, !83, !0, !84, !85, !86}
!81 = !DILocalVariable(name: "out", arg: 1, scope: !2, file: !3, line: 6, type: !6)
!82 = !DILocalVariable(name: "in", arg: 2, scope: !2, file: !3, line: 6, type: !8)
!83 = !DILocalVariable(name: "count", arg: 3, scope: !2, file: !3, line: 6, type: !10)
!84 = !DILocalVariable(name: "i", scope: !2, file: !3, line: 8, type: !10)
!85 = !DILocalVariable(name: "t", scope: !2, file: !3, line: 8, type: !10)
!86 = !DILocalVariable(name: "sum", scope: !2, file: !3, line: 13, type: !7)
!87 = !DICompositeType(tag: DW_TAG_array_type, baseType: !7, size: 2080, elements: !88)
!88 = !{!89}
!89 = !DISubrange(count: 65)
!90 = !{i32 7, !"Dwarf Version", i32 2}
!91 = !{i32 2, !"Debug Info Version", i32 3}
!92 = !{i32 4, !"nvvm-reflect-ftz", i32 0}
!93 = !{i32 7, !"frame-pointer", i32 2}
!94 = !{i32 7, !"debug-info-assignment-tracking", i1 true}
!95 = !{!96, !97, i64 0}
!96 = !{!"__libc_errno", !97, i64 0}
!97 = !{!"int", !98, i64 0}
!98 = !{!"omnipotent char", !99, i64 0}
!99 = !{!"Simple C++ TBAA"}
!100 = !DILocation(line: 0, scope: !2)
!101 = !DILocation(line: 66, column: 27, scope: !102, inlinedAt: !103)
!102 = distinct !DISubprogram(name: "__fetch_builtin_x", linkageName: "_ZN25__cuda_builtin_blockIdx_t17__fetch_builtin_xEv", scope: !15, file: !16, line: 66, type: !19, scopeLine: 66, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !13, declaration: !18)
!103 = distinct !DILocation(line: 8, column: 12, scope: !2)
!104 = !DILocation(line: 8, column: 23, scope: !2)
!105 = !DILocation(line: 53, column: 27, scope: !106, inlinedAt: !107)
!106 = distinct !DISubprogram(name: "__fetch_builtin_x", linkageName: "_ZN26__cuda_builtin_threadIdx_t17__fetch_builtin_xEv", scope: !48, file: !16, line: 53, type: !19, scopeLine: 53, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !13, declaration: !50)
!107 = distinct !DILocation(line: 8, column: 33, scope: !2)
!108 = !DILocation(line: 8, column: 31, scope: !2)
!109 = !DILocation(line: 8, column: 62, scope: !2)
!110 = !DILocation(line: 9, column: 13, scope: !2)
!111 = !{!112, !112, i64 0}
!112 = !{!"float", !98, i64 0}
!113 = !DILocation(line: 9, column: 3, scope: !2)
!114 = !DILocation(line: 9, column: 11, scope: !2)
!115 = !DILocation(line: 10, column: 9, scope: !116)
!116 = distinct !DILexicalBlock(scope: !2, file: !3, line: 10, column: 7)
!117 = !DILocation(line: 10, column: 32, scope: !116)
!118 = !DILocation(line: 10, column: 29, scope: !116)
!119 = !DILocation(line: 10, column: 27, scope: !116)
!120 = !DILocation(line: 10, column: 15, scope: !116)
!121 = !DILocation(line: 11, column: 9, scope: !122)
!122 = distinct !DILexicalBlock(scope: !2, file: !3, line: 11, column: 7)
!123 = !DILocation(line: 11, column: 38, scope: !122)
!124 = !DILocation(line: 11, column: 42, scope: !122)
!125 = !DILocation(line: 11, column: 36, scope: !122)
!126 = !DILocation(line: 11, column: 33, scope: !122)
!127 = !DILocation(line: 11, column: 31, scope: !122)
!128 = !DILocation(line: 11, column: 19, scope: !122)
!129 = !DILocation(line: 12, column: 3, scope: !2)
!130 = !DILocation(line: 13, column: 15, scope: !2)
!131 = !DILocation(line: 13, column: 29, scope: !2)
!132 = !DILocation(line: 13, column: 27, scope: !2)
!133 = !DILocation(line: 13, column: 39, scope: !2)
!134 = !DILocation(line: 13, column: 37, scope: !2)
!135 = !DILocation(line: 14, column: 16, scope: !2)
!136 = !DILocation(line: 14, column: 3, scope: !2)
!137 = !DILocation(line: 14, column: 10, scope: !2)
!138 = !DILocation(line: 15, column: 1, scope: !2)
