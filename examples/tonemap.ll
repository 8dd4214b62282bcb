; tonemap.cl, as Clang 19 compiles it with --target=spir64 -cl-std=CL1.2 -O2 -g -S -emit-llvm.
source_filename = "tonemap.cl"
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-G1"
target triple = "spir64"

%struct.Settings = type { float, float }

@tonemap.sums = internal unnamed_addr addrspace(3) global [64 x float] undef, align 4, !dbg !0

; Function Attrs: convergent norecurse nounwind
define dso_local spir_kernel void @tonemap(ptr addrspace(1) nocapture noundef readonly align 16 %pixels, ptr addrspace(1) nocapture noundef writeonly align 4 %screen, i32 noundef %count, ptr nocapture noundef readonly byval(%struct.Settings) align 4 %settings) local_unnamed_addr #0 !dbg !2 !kernel_arg_addr_space !57 !kernel_arg_access_qual !58 !kernel_arg_type !59 !kernel_arg_base_type !60 !kernel_arg_type_qual !61 !reqd_work_group_size !62 {
entry:
    #dbg_value(ptr addrspace(1) %pixels, !34, !DIExpression(DW_OP_constu, 0, DW_OP_swap, DW_OP_xderef), !63)
    #dbg_value(ptr addrspace(1) %screen, !35, !DIExpression(DW_OP_constu, 0, DW_OP_swap, DW_OP_xderef), !63)
    #dbg_value(i32 %count, !36, !DIExpression(DW_OP_constu, 0, DW_OP_swap, DW_OP_xderef), !63)
    #dbg_declare(ptr %settings, !37, !DIExpression(DW_OP_constu, 0, DW_OP_swap, DW_OP_xderef), !64)
  %call = tail call spir_func i64 @_Z13get_global_idj(i32 noundef 0) #3, !dbg !65
  %conv = trunc i64 %call to i32, !dbg !65
    #dbg_value(i32 %conv, !38, !DIExpression(DW_OP_constu, 0, DW_OP_swap, DW_OP_xderef), !63)
  %call1 = tail call spir_func i64 @_Z12get_local_idj(i32 noundef 0) #3, !dbg !66
  %conv2 = trunc i64 %call1 to i32, !dbg !66
    #dbg_value(i64 %call1, !39, !DIExpression(DW_OP_LLVM_convert, 64, DW_ATE_unsigned, DW_OP_LLVM_convert, 32, DW_ATE_unsigned, DW_OP_lit0, DW_OP_swap, DW_OP_xderef, DW_OP_stack_value), !63)
  %sub = add i32 %count, -1, !dbg !67
  %call3 = tail call spir_func i32 @_Z3minjj(i32 noundef %conv, i32 noundef %sub) #3, !dbg !68
  %idxprom = zext i32 %call3 to i64, !dbg !69
  %arrayidx = getelementptr inbounds <4 x float>, ptr addrspace(1) %pixels, i64 %idxprom, !dbg !69
  %0 = load <4 x float>, ptr addrspace(1) %arrayidx, align 16, !dbg !69, !tbaa !70
    #dbg_value(<4 x float> %0, !40, !DIExpression(DW_OP_constu, 0, DW_OP_swap, DW_OP_xderef), !63)
    #dbg_value(<4 x float> %0, !73, !DIExpression(DW_OP_constu, 0, DW_OP_swap, DW_OP_xderef), !78)
  %1 = shufflevector <4 x float> %0, <4 x float> poison, <3 x i32> <i32 0, i32 1, i32 2>, !dbg !80
  %call.i = tail call spir_func float @_Z3dotDv3_fS_(<3 x float> noundef %1, <3 x float> noundef <float 0x3FCB367A00000000, float 0x3FE6E2EB20000000, float 0x3FB27BB300000000>) #3, !dbg !81
    #dbg_value(float %call.i, !41, !DIExpression(DW_OP_constu, 0, DW_OP_swap, DW_OP_xderef), !63)
  %add = fadd float %call.i, 0x3F1A36E2E0000000, !dbg !82
  %call5 = tail call spir_func float @_Z3logf(float noundef %add) #3, !dbg !83
  %idxprom6 = and i64 %call1, 4294967295, !dbg !84
  %arrayidx7 = getelementptr inbounds [64 x float], ptr addrspace(3) @tonemap.sums, i64 0, i64 %idxprom6, !dbg !84
  store float %call5, ptr addrspace(3) %arrayidx7, align 4, !dbg !85, !tbaa !86
    #dbg_value(i32 32, !42, !DIExpression(DW_OP_constu, 0, DW_OP_swap, DW_OP_xderef), !88)
    #dbg_value(i32 32, !42, !DIExpression(DW_OP_constu, 0, DW_OP_swap, DW_OP_xderef), !88)
  tail call spir_func void @_Z7barrierj(i32 noundef 1) #4, !dbg !89
  %cmp9 = icmp ult i32 %conv2, 32, !dbg !92
  br i1 %cmp9, label %if.then, label %for.inc, !dbg !94

if.then:                                          ; preds = %entry
  %add11 = or disjoint i32 %conv2, 32, !dbg !95
  %idxprom12 = zext nneg i32 %add11 to i64, !dbg !96
  %arrayidx13 = getelementptr inbounds [64 x float], ptr addrspace(3) @tonemap.sums, i64 0, i64 %idxprom12, !dbg !96
  %2 = load float, ptr addrspace(3) %arrayidx13, align 4, !dbg !96, !tbaa !86
  %3 = load float, ptr addrspace(3) %arrayidx7, align 4, !dbg !97, !tbaa !86
  %add16 = fadd float %2, %3, !dbg !97
  store float %add16, ptr addrspace(3) %arrayidx7, align 4, !dbg !97, !tbaa !86
  br label %for.inc, !dbg !98

for.inc:                                          ; preds = %entry, %if.then
    #dbg_value(i32 16, !42, !DIExpression(DW_OP_constu, 0, DW_OP_swap, DW_OP_xderef), !88)
  tail call spir_func void @_Z7barrierj(i32 noundef 1) #4, !dbg !89
  %cmp9.1 = icmp ult i32 %conv2, 16, !dbg !92
  br i1 %cmp9.1, label %if.then.1, label %for.inc.1, !dbg !94

if.then.1:                                        ; preds = %for.inc
  %add11.1 = or disjoint i32 %conv2, 16, !dbg !95
  %idxprom12.1 = zext nneg i32 %add11.1 to i64, !dbg !96
  %arrayidx13.1 = getelementptr inbounds [64 x float], ptr addrspace(3) @tonemap.sums, i64 0, i64 %idxprom12.1, !dbg !96
  %4 = load float, ptr addrspace(3) %arrayidx13.1, align 4, !dbg !96, !tbaa !86
  %5 = load float, ptr addrspace(3) %arrayidx7, align 4, !dbg !97, !tbaa !86
  %add16.1 = fadd float %4, %5, !dbg !97
  store float %add16.1, ptr addrspace(3) %arrayidx7, align 4, !dbg !97, !tbaa !86
  br label %for.inc.1, !dbg !98

for.inc.1:                                        ; preds = %if.then.1, %for.inc
    #dbg_value(i32 8, !42, !DIExpression(DW_OP_constu, 0, DW_OP_swap, DW_OP_xderef), !88)
  tail call spir_func void @_Z7barrierj(i32 noundef 1) #4, !dbg !89
  %cmp9.2 = icmp ult i32 %conv2, 8, !dbg !92
  br i1 %cmp9.2, label %if.then.2, label %for.inc.2, !dbg !94

if.then.2:                                        ; preds = %for.inc.1
  %add11.2 = or disjoint i32 %conv2, 8, !dbg !95
  %idxprom12.2 = zext nneg i32 %add11.2 to i64, !dbg !96
  %arrayidx13.2 = getelementptr inbounds [64 x float], ptr addrspace(3) @tonemap.sums, i64 0, i64 %idxprom12.2, !dbg !96
  %6 = load float, ptr addrspace(3) %arrayidx13.2, align 4, !dbg !96, !tbaa !86
  %7 = load float, ptr addrspace(3) %arrayidx7, align 4, !dbg !97, !tbaa !86
  %add16.2 = fadd float %6, %7, !dbg !97
  store float %add16.2, ptr addrspace(3) %arrayidx7, align 4, !dbg !97, !tbaa !86
  br label %for.inc.2, !dbg !98

for.inc.2:                                        ; preds = %if.then.2, %for.inc.1
    #dbg_value(i32 4, !42, !DIExpression(DW_OP_constu, 0, DW_OP_swap, DW_OP_xderef), !88)
  tail call spir_func void @_Z7barrierj(i32 noundef 1) #4, !dbg !89
  %cmp9.3 = icmp ult i32 %conv2, 4, !dbg !92
  br i1 %cmp9.3, label %if.then.3, label %for.inc.3, !dbg !94

if.then.3:                                        ; preds = %for.inc.2
  %add11.3 = or disjoint i32 %conv2, 4, !dbg !95
  %idxprom12.3 = zext nneg i32 %add11.3 to i64, !dbg !96
  %arrayidx13.3 = getelementptr inbounds [64 x float], ptr addrspace(3) @tonemap.sums, i64 0, i64 %idxprom12.3, !dbg !96
  %8 = load float, ptr addrspace(3) %arrayidx13.3, align 4, !dbg !96, !tbaa !86
  %9 = load float, ptr addrspace(3) %arrayidx7, align 4, !dbg !97, !tbaa !86
  %add16.3 = fadd float %8, %9, !dbg !97
  store float %add16.3, ptr addrspace(3) %arrayidx7, align 4, !dbg !97, !tbaa !86
  br label %for.inc.3, !dbg !98

for.inc.3:                                        ; preds = %if.then.3, %for.inc.2
    #dbg_value(i32 2, !42, !DIExpression(DW_OP_constu, 0, DW_OP_swap, DW_OP_xderef), !88)
  tail call spir_func void @_Z7barrierj(i32 noundef 1) #4, !dbg !89
  %cmp9.4 = icmp ult i32 %conv2, 2, !dbg !92
  br i1 %cmp9.4, label %if.then.4, label %for.inc.4, !dbg !94

if.then.4:                                        ; preds = %for.inc.3
  %add11.4 = or disjoint i32 %conv2, 2, !dbg !95
  %idxprom12.4 = zext nneg i32 %add11.4 to i64, !dbg !96
  %arrayidx13.4 = getelementptr inbounds [64 x float], ptr addrspace(3) @tonemap.sums, i64 0, i64 %idxprom12.4, !dbg !96
  %10 = load float, ptr addrspace(3) %arrayidx13.4, align 4, !dbg !96, !tbaa !86
  %11 = load float, ptr addrspace(3) %arrayidx7, align 4, !dbg !97, !tbaa !86
  %add16.4 = fadd float %10, %11, !dbg !97
  store float %add16.4, ptr addrspace(3) %arrayidx7, align 4, !dbg !97, !tbaa !86
  br label %for.inc.4, !dbg !98

for.inc.4:                                        ; preds = %if.then.4, %for.inc.3
    #dbg_value(i32 1, !42, !DIExpression(DW_OP_constu, 0, DW_OP_swap, DW_OP_xderef), !88)
  tail call spir_func void @_Z7barrierj(i32 noundef 1) #4, !dbg !89
  %cmp9.5 = icmp eq i32 %conv2, 0, !dbg !92
  br i1 %cmp9.5, label %if.then.5, label %for.inc.5, !dbg !94

if.then.5:                                        ; preds = %for.inc.4
  %12 = load float, ptr addrspace(3) getelementptr inbounds (i8, ptr addrspace(3) @tonemap.sums, i64 4), align 4, !dbg !96, !tbaa !86
  %13 = load float, ptr addrspace(3) %arrayidx7, align 4, !dbg !97, !tbaa !86
  %add16.5 = fadd float %12, %13, !dbg !97
  store float %add16.5, ptr addrspace(3) %arrayidx7, align 4, !dbg !97, !tbaa !86
  br label %for.inc.5, !dbg !98

for.inc.5:                                        ; preds = %if.then.5, %for.inc.4
    #dbg_value(i32 0, !42, !DIExpression(DW_OP_constu, 0, DW_OP_swap, DW_OP_xderef), !88)
  tail call spir_func void @_Z7barrierj(i32 noundef 1) #4, !dbg !99
  %14 = load float, ptr addrspace(3) @tonemap.sums, align 4, !dbg !100, !tbaa !86
  %div17 = fmul float %14, 1.562500e-02, !dbg !101
  %call18 = tail call spir_func float @_Z3expf(float noundef %div17) #3, !dbg !102
    #dbg_value(float %call18, !44, !DIExpression(DW_OP_constu, 0, DW_OP_swap, DW_OP_xderef), !63)
  %15 = load float, ptr %settings, align 4, !dbg !103, !tbaa !104
  %mul = fmul float %call.i, %15, !dbg !106
  %div19 = fdiv float %mul, %call18, !dbg !107, !fpmath !108
    #dbg_value(float %div19, !45, !DIExpression(DW_OP_constu, 0, DW_OP_swap, DW_OP_xderef), !63)
  %white = getelementptr inbounds i8, ptr %settings, i64 4, !dbg !109
  %16 = load float, ptr %white, align 4, !dbg !109, !tbaa !110
    #dbg_value(float %div19, !111, !DIExpression(DW_OP_constu, 0, DW_OP_swap, DW_OP_xderef), !117)
    #dbg_value(float %16, !116, !DIExpression(DW_OP_constu, 0, DW_OP_swap, DW_OP_xderef), !117)
  %mul.i = fmul float %16, %16, !dbg !119
  %div.i = fdiv float %div19, %mul.i, !dbg !120, !fpmath !108
  %add.i = fadd float %div.i, 1.000000e+00, !dbg !121
  %mul1.i = fmul float %div19, %add.i, !dbg !122
  %add2.i = fadd float %div19, 1.000000e+00, !dbg !123
  %div3.i = fdiv float %mul1.i, %add2.i, !dbg !124, !fpmath !108
  %call21 = tail call spir_func float @_Z4fmaxff(float noundef %call.i, float noundef 0x3F1A36E2E0000000) #3, !dbg !125
  %div22 = fdiv float %div3.i, %call21, !dbg !126, !fpmath !108
    #dbg_value(float %div22, !46, !DIExpression(DW_OP_constu, 0, DW_OP_swap, DW_OP_xderef), !63)
  %splat.splatinsert = insertelement <3 x float> poison, float %div22, i64 0, !dbg !127
  %splat.splat = shufflevector <3 x float> %splat.splatinsert, <3 x float> poison, <3 x i32> zeroinitializer, !dbg !127
  %mul23 = fmul <3 x float> %1, %splat.splat, !dbg !128
  %call24 = tail call spir_func <3 x float> @_Z5clampDv3_fff(<3 x float> noundef %mul23, float noundef 0.000000e+00, float noundef 1.000000e+00) #3, !dbg !129
  %call25 = tail call spir_func <3 x float> @_Z4powrDv3_fS_(<3 x float> noundef %call24, <3 x float> noundef <float 0x3FDD1745C0000000, float 0x3FDD1745C0000000, float 0x3FDD1745C0000000>) #3, !dbg !130
  %cmp26 = icmp ult i32 %conv, %count, !dbg !131
  br i1 %cmp26, label %if.then28, label %if.end35, !dbg !133

if.then28:                                        ; preds = %for.inc.5
  %vecinit = shufflevector <3 x float> %call25, <3 x float> poison, <4 x i32> <i32 0, i32 1, i32 2, i32 poison>, !dbg !134
  %vecinit30 = shufflevector <4 x float> %vecinit, <4 x float> %0, <4 x i32> <i32 0, i32 1, i32 2, i32 7>, !dbg !134
  %mul31 = fmul <4 x float> %vecinit30, <float 2.550000e+02, float 2.550000e+02, float 2.550000e+02, float 2.550000e+02>, !dbg !135
  %call32 = tail call spir_func <4 x i8> @_Z22convert_uchar4_sat_rteDv4_f(<4 x float> noundef %mul31) #3, !dbg !136
  %idxprom33 = and i64 %call, 4294967295, !dbg !137
  %arrayidx34 = getelementptr inbounds <4 x i8>, ptr addrspace(1) %screen, i64 %idxprom33, !dbg !137
  store <4 x i8> %call32, ptr addrspace(1) %arrayidx34, align 4, !dbg !138, !tbaa !70
  br label %if.end35, !dbg !137

if.end35:                                         ; preds = %if.then28, %for.inc.5
  ret void, !dbg !139
}

; Function Attrs: convergent mustprogress nofree nounwind willreturn memory(none)
declare !dbg !140 dso_local spir_func i64 @_Z13get_global_idj(i32 noundef) local_unnamed_addr #1

; Function Attrs: convergent mustprogress nofree nounwind willreturn memory(none)
declare !dbg !144 dso_local spir_func i64 @_Z12get_local_idj(i32 noundef) local_unnamed_addr #1

; Function Attrs: convergent mustprogress nofree nounwind willreturn memory(none)
declare !dbg !145 dso_local spir_func i32 @_Z3minjj(i32 noundef, i32 noundef) local_unnamed_addr #1

; Function Attrs: convergent mustprogress nofree nounwind willreturn memory(none)
declare !dbg !148 dso_local spir_func float @_Z3logf(float noundef) local_unnamed_addr #1

; Function Attrs: convergent nounwind
declare !dbg !151 dso_local spir_func void @_Z7barrierj(i32 noundef) local_unnamed_addr #2

; Function Attrs: convergent mustprogress nofree nounwind willreturn memory(none)
declare !dbg !155 dso_local spir_func float @_Z3expf(float noundef) local_unnamed_addr #1

; Function Attrs: convergent mustprogress nofree nounwind willreturn memory(none)
declare !dbg !156 dso_local spir_func float @_Z4fmaxff(float noundef, float noundef) local_unnamed_addr #1

; Function Attrs: convergent mustprogress nofree nounwind willreturn memory(none)
declare !dbg !157 dso_local spir_func <3 x float> @_Z4powrDv3_fS_(<3 x float> noundef, <3 x float> noundef) local_unnamed_addr #1

; Function Attrs: convergent mustprogress nofree nounwind willreturn memory(none)
declare !dbg !160 dso_local spir_func <3 x float> @_Z5clampDv3_fff(<3 x float> noundef, float noundef, float noundef) local_unnamed_addr #1

; Function Attrs: convergent mustprogress nofree nounwind willreturn memory(none)
declare !dbg !163 dso_local spir_func <4 x i8> @_Z22convert_uchar4_sat_rteDv4_f(<4 x float> noundef) local_unnamed_addr #1

; Function Attrs: convergent mustprogress nofree nounwind willreturn memory(none)
declare !dbg !167 dso_local spir_func float @_Z3dotDv3_fS_(<3 x float> noundef, <3 x float> noundef) local_unnamed_addr #1

attributes #0 = { convergent norecurse nounwind "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="true" }
attributes #1 = { convergent mustprogress nofree nounwind willreturn memory(none) "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #2 = { convergent nounwind "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #3 = { convergent nounwind willreturn memory(none) }
attributes #4 = { convergent nounwind }

!llvm.dbg.cu = !{!26}
!llvm.module.flags = !{!51, !52, !53, !54}
!opencl.ocl.version = !{!55}
!opencl.spir.version = !{!55}
!llvm.ident = !{!56}

!0 = !DIGlobalVariableExpression(var: !1, expr: !DIExpression(DW_OP_constu, 3, DW_OP_swap, DW_OP_xderef))
!1 = distinct !DIGlobalVariable(name: "sums", scope: !2, file: !3, line: 15, type: !48, isLocal: true, isDefinition: true)
!2 = distinct !DISubprogram(name: "tonemap", scope: !3, file: !3, line: 14, type: !4, scopeLine: 14, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !26, retainedNodes: !33)
!3 = !DIFile(filename: "tonemap.cl", directory: "examples", checksumkind: CSK_MD5, checksum: "498e6c70609f88ae0d0db4cb3574dc63")
!4 = !DISubroutineType(cc: DW_CC_LLVM_OpenCLKernel, types: !5)
!5 = !{null, !6, !14, !19, !21}
!6 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !7, size: 64, dwarfAddressSpace: 1)
!7 = !DIDerivedType(tag: DW_TAG_const_type, baseType: !8)
!8 = !DIDerivedType(tag: DW_TAG_typedef, name: "float4", file: !9, line: 209, baseType: !10)
!9 = !DIFile(filename: "opencl-c-base.h", directory: "", checksumkind: CSK_MD5, checksum: "e6ba2e9ca1eaf45c753d86ea430e898c")
!10 = !DICompositeType(tag: DW_TAG_array_type, baseType: !11, size: 128, flags: DIFlagVector, elements: !12)
!11 = !DIBasicType(name: "float", size: 32, encoding: DW_ATE_float)
!12 = !{!13}
!13 = !DISubrange(count: 4)
!14 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !15, size: 64, dwarfAddressSpace: 1)
!15 = !DIDerivedType(tag: DW_TAG_typedef, name: "uchar4", file: !9, line: 174, baseType: !16)
!16 = !DICompositeType(tag: DW_TAG_array_type, baseType: !17, size: 32, flags: DIFlagVector, elements: !12)
!17 = !DIDerivedType(tag: DW_TAG_typedef, name: "uchar", file: !9, line: 119, baseType: !18)
!18 = !DIBasicType(name: "unsigned char", size: 8, encoding: DW_ATE_unsigned_char)
!19 = !DIDerivedType(tag: DW_TAG_typedef, name: "uint", file: !9, line: 129, baseType: !20)
!20 = !DIBasicType(name: "unsigned int", size: 32, encoding: DW_ATE_unsigned)
!21 = !DIDerivedType(tag: DW_TAG_typedef, name: "Settings", file: !3, line: 3, baseType: !22)
!22 = distinct !DICompositeType(tag: DW_TAG_structure_type, file: !3, line: 3, size: 64, elements: !23)
!23 = !{!24, !25}
!24 = !DIDerivedType(tag: DW_TAG_member, name: "exposure", scope: !22, file: !3, line: 3, baseType: !11, size: 32)
!25 = !DIDerivedType(tag: DW_TAG_member, name: "white", scope: !22, file: !3, line: 3, baseType: !11, size: 32, offset: 32)
!26 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !3, producer: "clang version 19.1.7", isOptimized: true, runtimeVersion: 0, emissionKind: FullDebug, retainedTypes: !27, globals: !32, splitDebugInlining: false, nameTableKind: None)
!27 = !{!28}
!28 = !DIDerivedType(tag: DW_TAG_typedef, name: "float3", file: !9, line: 208, baseType: !29)
!29 = !DICompositeType(tag: DW_TAG_array_type, baseType: !11, size: 128, flags: DIFlagVector, elements: !30)
!30 = !{!31}
!31 = !DISubrange(count: 3)
!32 = !{!0}
!33 = !{!34, !35, !36, !37, !38, !39, !40, !41, !42, !44, !45, !46, !47}
!34 = !DILocalVariable(name: "pixels", arg: 1, scope: !2, file: !3, line: 14, type: !6)
!35 = !DILocalVariable(name: "screen", arg: 2, scope: !2, file: !3, line: 14, type: !14)
!36 = !DILocalVariable(name: "count", arg: 3, scope: !2, file: !3, line: 14, type: !19)
!37 = !DILocalVariable(name: "settings", arg: 4, scope: !2, file: !3, line: 14, type: !21)
!38 = !DILocalVariable(name: "id", scope: !2, file: !3, line: 16, type: !19)
!39 = !DILocalVariable(name: "lane", scope: !2, file: !3, line: 16, type: !19)
!40 = !DILocalVariable(name: "colour", scope: !2, file: !3, line: 17, type: !8)
!41 = !DILocalVariable(name: "brightness", scope: !2, file: !3, line: 18, type: !11)
!42 = !DILocalVariable(name: "stride", scope: !43, file: !3, line: 21, type: !19)
!43 = distinct !DILexicalBlock(scope: !2, file: !3, line: 21, column: 3)
!44 = !DILocalVariable(name: "mean", scope: !2, file: !3, line: 27, type: !11)
!45 = !DILocalVariable(name: "level", scope: !2, file: !3, line: 29, type: !11)
!46 = !DILocalVariable(name: "gain", scope: !2, file: !3, line: 30, type: !11)
!47 = !DILocalVariable(name: "shown", scope: !2, file: !3, line: 31, type: !28)
!48 = !DICompositeType(tag: DW_TAG_array_type, baseType: !11, size: 2048, elements: !49)
!49 = !{!50}
!50 = !DISubrange(count: 64)
!51 = !{i32 7, !"Dwarf Version", i32 5}
!52 = !{i32 2, !"Debug Info Version", i32 3}
!53 = !{i32 1, !"wchar_size", i32 4}
!54 = !{i32 7, !"frame-pointer", i32 2}
!55 = !{i32 1, i32 2}
!56 = !{!"clang version 19.1.7"}
!57 = !{i32 1, i32 1, i32 0, i32 0}
!58 = !{!"none", !"none", !"none", !"none"}
!59 = !{!"float4*", !"uchar4*", !"uint", !"Settings"}
!60 = !{!"float __attribute__((ext_vector_type(4)))*", !"uchar __attribute__((ext_vector_type(4)))*", !"uint", !"Settings"}
!61 = !{!"const", !"", !"", !""}
!62 = !{i32 64, i32 1, i32 1}
!63 = !DILocation(line: 0, scope: !2)
!64 = !DILocation(line: 14, column: 94, scope: !2)
!65 = !DILocation(line: 16, column: 13, scope: !2)
!66 = !DILocation(line: 16, column: 38, scope: !2)
!67 = !DILocation(line: 17, column: 40, scope: !2)
!68 = !DILocation(line: 17, column: 26, scope: !2)
!69 = !DILocation(line: 17, column: 19, scope: !2)
!70 = !{!71, !71, i64 0}
!71 = !{!"omnipotent char", !72, i64 0}
!72 = !{!"Simple C/C++ TBAA"}
!73 = !DILocalVariable(name: "colour", arg: 1, scope: !74, file: !3, line: 5, type: !8)
!74 = distinct !DISubprogram(name: "luminance", scope: !3, file: !3, line: 5, type: !75, scopeLine: 5, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagLocalToUnit | DISPFlagDefinition | DISPFlagOptimized, unit: !26, retainedNodes: !77)
!75 = !DISubroutineType(cc: DW_CC_LLVM_SpirFunction, types: !76)
!76 = !{!11, !8}
!77 = !{!73}
!78 = !DILocation(line: 0, scope: !74, inlinedAt: !79)
!79 = distinct !DILocation(line: 18, column: 22, scope: !2)
!80 = !DILocation(line: 6, column: 14, scope: !74, inlinedAt: !79)
!81 = !DILocation(line: 6, column: 10, scope: !74, inlinedAt: !79)
!82 = !DILocation(line: 20, column: 31, scope: !2)
!83 = !DILocation(line: 20, column: 16, scope: !2)
!84 = !DILocation(line: 20, column: 3, scope: !2)
!85 = !DILocation(line: 20, column: 14, scope: !2)
!86 = !{!87, !87, i64 0}
!87 = !{!"float", !71, i64 0}
!88 = !DILocation(line: 0, scope: !43)
!89 = !DILocation(line: 22, column: 5, scope: !90)
!90 = distinct !DILexicalBlock(scope: !91, file: !3, line: 21, column: 51)
!91 = distinct !DILexicalBlock(scope: !43, file: !3, line: 21, column: 3)
!92 = !DILocation(line: 23, column: 14, scope: !93)
!93 = distinct !DILexicalBlock(scope: !90, file: !3, line: 23, column: 9)
!94 = !DILocation(line: 23, column: 9, scope: !90)
!95 = !DILocation(line: 24, column: 31, scope: !93)
!96 = !DILocation(line: 24, column: 21, scope: !93)
!97 = !DILocation(line: 24, column: 18, scope: !93)
!98 = !DILocation(line: 24, column: 7, scope: !93)
!99 = !DILocation(line: 26, column: 3, scope: !2)
!100 = !DILocation(line: 27, column: 20, scope: !2)
!101 = !DILocation(line: 27, column: 28, scope: !2)
!102 = !DILocation(line: 27, column: 16, scope: !2)
!103 = !DILocation(line: 29, column: 39, scope: !2)
!104 = !{!105, !87, i64 0}
!105 = !{!"", !87, i64 0, !87, i64 4}
!106 = !DILocation(line: 29, column: 28, scope: !2)
!107 = !DILocation(line: 29, column: 48, scope: !2)
!108 = !{float 2.500000e+00}
!109 = !DILocation(line: 30, column: 41, scope: !2)
!110 = !{!105, !87, i64 4}
!111 = !DILocalVariable(name: "level", arg: 1, scope: !112, file: !3, line: 9, type: !11)
!112 = distinct !DISubprogram(name: "reinhard", scope: !3, file: !3, line: 9, type: !113, scopeLine: 9, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagLocalToUnit | DISPFlagDefinition | DISPFlagOptimized, unit: !26, retainedNodes: !115)
!113 = !DISubroutineType(cc: DW_CC_LLVM_SpirFunction, types: !114)
!114 = !{!11, !11, !11}
!115 = !{!111, !116}
!116 = !DILocalVariable(name: "white", arg: 2, scope: !112, file: !3, line: 9, type: !11)
!117 = !DILocation(line: 0, scope: !112, inlinedAt: !118)
!118 = distinct !DILocation(line: 30, column: 16, scope: !2)
!119 = !DILocation(line: 10, column: 41, scope: !112, inlinedAt: !118)
!120 = !DILocation(line: 10, column: 32, scope: !112, inlinedAt: !118)
!121 = !DILocation(line: 10, column: 24, scope: !112, inlinedAt: !118)
!122 = !DILocation(line: 10, column: 16, scope: !112, inlinedAt: !118)
!123 = !DILocation(line: 10, column: 59, scope: !112, inlinedAt: !118)
!124 = !DILocation(line: 10, column: 51, scope: !112, inlinedAt: !118)
!125 = !DILocation(line: 30, column: 50, scope: !2)
!126 = !DILocation(line: 30, column: 48, scope: !2)
!127 = !DILocation(line: 31, column: 42, scope: !2)
!128 = !DILocation(line: 31, column: 40, scope: !2)
!129 = !DILocation(line: 31, column: 23, scope: !2)
!130 = !DILocation(line: 31, column: 18, scope: !2)
!131 = !DILocation(line: 32, column: 10, scope: !132)
!132 = distinct !DILexicalBlock(scope: !2, file: !3, line: 32, column: 7)
!133 = !DILocation(line: 32, column: 7, scope: !2)
!134 = !DILocation(line: 33, column: 49, scope: !132)
!135 = !DILocation(line: 33, column: 67, scope: !132)
!136 = !DILocation(line: 33, column: 18, scope: !132)
!137 = !DILocation(line: 33, column: 5, scope: !132)
!138 = !DILocation(line: 33, column: 16, scope: !132)
!139 = !DILocation(line: 34, column: 1, scope: !2)
!140 = !DISubprogram(name: "get_global_id", linkageName: "_Z13get_global_idj", scope: !3, file: !3, line: 16, type: !141, flags: DIFlagArtificial | DIFlagPrototyped, spFlags: DISPFlagOptimized)
!141 = !DISubroutineType(cc: DW_CC_LLVM_SpirFunction, types: !142)
!142 = !{!143, !20}
!143 = !DIBasicType(name: "unsigned long", size: 64, encoding: DW_ATE_unsigned)
!144 = !DISubprogram(name: "get_local_id", linkageName: "_Z12get_local_idj", scope: !3, file: !3, line: 16, type: !141, flags: DIFlagArtificial | DIFlagPrototyped, spFlags: DISPFlagOptimized)
!145 = !DISubprogram(name: "min", linkageName: "_Z3minjj", scope: !3, file: !3, line: 17, type: !146, flags: DIFlagArtificial | DIFlagPrototyped, spFlags: DISPFlagOptimized)
!146 = !DISubroutineType(cc: DW_CC_LLVM_SpirFunction, types: !147)
!147 = !{!20, !20, !20}
!148 = !DISubprogram(name: "log", linkageName: "_Z3logf", scope: !3, file: !3, line: 20, type: !149, flags: DIFlagArtificial | DIFlagPrototyped, spFlags: DISPFlagOptimized)
!149 = !DISubroutineType(cc: DW_CC_LLVM_SpirFunction, types: !150)
!150 = !{!11, !11}
!151 = !DISubprogram(name: "barrier", linkageName: "_Z7barrierj", scope: !3, file: !3, line: 22, type: !152, flags: DIFlagArtificial | DIFlagPrototyped, spFlags: DISPFlagOptimized)
!152 = !DISubroutineType(cc: DW_CC_LLVM_SpirFunction, types: !153)
!153 = !{null, !154}
!154 = !DIDerivedType(tag: DW_TAG_typedef, name: "cl_mem_fence_flags", file: !9, line: 372, baseType: !19)
!155 = !DISubprogram(name: "exp", linkageName: "_Z3expf", scope: !3, file: !3, line: 27, type: !149, flags: DIFlagArtificial | DIFlagPrototyped, spFlags: DISPFlagOptimized)
!156 = !DISubprogram(name: "fmax", linkageName: "_Z4fmaxff", scope: !3, file: !3, line: 30, type: !113, flags: DIFlagArtificial | DIFlagPrototyped, spFlags: DISPFlagOptimized)
!157 = !DISubprogram(name: "powr", linkageName: "_Z4powrDv3_fS_", scope: !3, file: !3, line: 31, type: !158, flags: DIFlagArtificial | DIFlagPrototyped, spFlags: DISPFlagOptimized)
!158 = !DISubroutineType(cc: DW_CC_LLVM_SpirFunction, types: !159)
!159 = !{!29, !29, !29}
!160 = !DISubprogram(name: "clamp", linkageName: "_Z5clampDv3_fff", scope: !3, file: !3, line: 31, type: !161, flags: DIFlagArtificial | DIFlagPrototyped, spFlags: DISPFlagOptimized)
!161 = !DISubroutineType(cc: DW_CC_LLVM_SpirFunction, types: !162)
!162 = !{!29, !29, !11, !11}
!163 = !DISubprogram(name: "convert_uchar4_sat_rte", linkageName: "_Z22convert_uchar4_sat_rteDv4_f", scope: !3, file: !3, line: 33, type: !164, flags: DIFlagArtificial | DIFlagPrototyped, spFlags: DISPFlagOptimized)
!164 = !DISubroutineType(cc: DW_CC_LLVM_SpirFunction, types: !165)
!165 = !{!166, !10}
!166 = !DICompositeType(tag: DW_TAG_array_type, baseType: !18, size: 32, flags: DIFlagVector, elements: !12)
!167 = !DISubprogram(name: "dot", linkageName: "_Z3dotDv3_fS_", scope: !3, file: !3, line: 6, type: !168, flags: DIFlagArtificial | DIFlagPrototyped, spFlags: DISPFlagOptimized)
!168 = !DISubroutineType(cc: DW_CC_LLVM_SpirFunction, types: !169)
!169 = !{!11, !29, !29}
