; ModuleID = 'tonemap.cl'
source_filename = "tonemap.cl"
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-G1"
target triple = "spir64"

%struct.Settings = type { float, float }

@tonemap.sums = internal unnamed_addr addrspace(3) global [64 x float] undef, align 4, !dbg !0

; Function Attrs: convergent norecurse nounwind
define dso_local spir_kernel void @tonemap(ptr addrspace(1) noundef readonly align 16 captures(none) %pixels, ptr addrspace(1) noundef writeonly align 4 captures(none) %screen, i32 noundef %count, ptr noundef readonly byval(%struct.Settings) align 4 captures(none) %settings) local_unnamed_addr #0 !dbg !61 !kernel_arg_addr_space !67 !kernel_arg_access_qual !68 !kernel_arg_type !69 !kernel_arg_base_type !70 !kernel_arg_type_qual !71 !reqd_work_group_size !72 {
entry:
    #dbg_value(ptr addrspace(1) %pixels, !63, !DIExpression(DW_OP_constu, 0, DW_OP_swap, DW_OP_xderef), !73)
    #dbg_value(ptr addrspace(1) %screen, !64, !DIExpression(DW_OP_constu, 0, DW_OP_swap, DW_OP_xderef), !73)
    #dbg_value(i32 %count, !65, !DIExpression(DW_OP_constu, 0, DW_OP_swap, DW_OP_xderef), !73)
    #dbg_declare(ptr %settings, !66, !DIExpression(DW_OP_constu, 0, DW_OP_swap, DW_OP_xderef), !74)
  %settings1.sroa.0.0.copyload = load float, ptr %settings, align 4, !dbg !75
  %settings1.sroa.4.0.settings.sroa_idx = getelementptr inbounds nuw i8, ptr %settings, i64 4, !dbg !75
  %settings1.sroa.4.0.copyload = load float, ptr %settings1.sroa.4.0.settings.sroa_idx, align 4, !dbg !75
    #dbg_value(ptr addrspace(1) %pixels, !34, !DIExpression(DW_OP_constu, 0, DW_OP_swap, DW_OP_xderef), !77)
    #dbg_value(ptr addrspace(1) %screen, !35, !DIExpression(DW_OP_constu, 0, DW_OP_swap, DW_OP_xderef), !77)
    #dbg_value(i32 %count, !36, !DIExpression(DW_OP_constu, 0, DW_OP_swap, DW_OP_xderef), !77)
  %call.i = tail call spir_func i64 @_Z13get_global_idj(i32 noundef 0) #4, !dbg !75
  %conv.i = trunc i64 %call.i to i32, !dbg !75
    #dbg_value(i32 %conv.i, !38, !DIExpression(DW_OP_constu, 0, DW_OP_swap, DW_OP_xderef), !77)
  %call1.i = tail call spir_func i64 @_Z12get_local_idj(i32 noundef 0) #4, !dbg !78
  %conv2.i = trunc i64 %call1.i to i32, !dbg !78
    #dbg_value(i32 %conv2.i, !39, !DIExpression(DW_OP_constu, 0, DW_OP_swap, DW_OP_xderef), !77)
  %sub.i = add i32 %count, -1, !dbg !79
  %call3.i = tail call spir_func i32 @_Z3minjj(i32 noundef %conv.i, i32 noundef %sub.i) #4, !dbg !80
  %idxprom.i = zext i32 %call3.i to i64, !dbg !81
  %arrayidx.i = getelementptr inbounds nuw <4 x float>, ptr addrspace(1) %pixels, i64 %idxprom.i, !dbg !81
  %0 = load <4 x float>, ptr addrspace(1) %arrayidx.i, align 16, !dbg !81, !tbaa !82
    #dbg_value(<4 x float> %0, !40, !DIExpression(DW_OP_constu, 0, DW_OP_swap, DW_OP_xderef), !77)
    #dbg_value(<4 x float> %0, !83, !DIExpression(DW_OP_constu, 0, DW_OP_swap, DW_OP_xderef), !88)
  %1 = shufflevector <4 x float> %0, <4 x float> poison, <3 x i32> <i32 0, i32 1, i32 2>, !dbg !90
  %call.i2 = tail call spir_func float @_Z3dotDv3_fS_(<3 x float> noundef %1, <3 x float> noundef <float 0x3FCB367A00000000, float 0x3FE6E2EB20000000, float 0x3FB27BB300000000>) #4, !dbg !91
    #dbg_value(float %call.i2, !41, !DIExpression(DW_OP_constu, 0, DW_OP_swap, DW_OP_xderef), !77)
  %add.i = fadd float %call.i2, 0x3F1A36E2E0000000, !dbg !92
  %call5.i = tail call spir_func float @_Z3logf(float noundef %add.i) #4, !dbg !93
  %idxprom6.i = and i64 %call1.i, 4294967295, !dbg !94
  %arrayidx7.i = getelementptr inbounds nuw float, ptr addrspace(3) @tonemap.sums, i64 %idxprom6.i, !dbg !94
  store float %call5.i, ptr addrspace(3) %arrayidx7.i, align 4, !dbg !95, !tbaa !96
    #dbg_value(i32 32, !42, !DIExpression(DW_OP_constu, 0, DW_OP_swap, DW_OP_xderef), !98)
    #dbg_value(i32 32, !42, !DIExpression(DW_OP_constu, 0, DW_OP_swap, DW_OP_xderef), !98)
  tail call spir_func void @_Z7barrierj(i32 noundef 1) #5, !dbg !99
  %cmp9.i = icmp ult i32 %conv2.i, 32, !dbg !102
  br i1 %cmp9.i, label %if.then.i, label %for.inc.i, !dbg !102

if.then.i:                                        ; preds = %entry
  %2 = and i64 %call1.i, 31, !dbg !104
  %3 = getelementptr inbounds nuw float, ptr addrspace(3) @tonemap.sums, i64 %2, !dbg !104
  %arrayidx13.i = getelementptr inbounds nuw i8, ptr addrspace(3) %3, i64 128, !dbg !104
  %4 = load float, ptr addrspace(3) %arrayidx13.i, align 4, !dbg !104, !tbaa !96
  %5 = load float, ptr addrspace(3) %arrayidx7.i, align 4, !dbg !105, !tbaa !96
  %add16.i = fadd float %4, %5, !dbg !105
  store float %add16.i, ptr addrspace(3) %arrayidx7.i, align 4, !dbg !105, !tbaa !96
  br label %for.inc.i, !dbg !106

for.inc.i:                                        ; preds = %if.then.i, %entry
    #dbg_value(i32 16, !42, !DIExpression(DW_OP_constu, 0, DW_OP_swap, DW_OP_xderef), !98)
  tail call spir_func void @_Z7barrierj(i32 noundef 1) #5, !dbg !99
  %cmp9.i.1 = icmp ult i32 %conv2.i, 16, !dbg !102
  br i1 %cmp9.i.1, label %if.then.i.1, label %for.inc.i.1, !dbg !102

if.then.i.1:                                      ; preds = %for.inc.i
  %6 = and i64 %call1.i, 15, !dbg !104
  %7 = getelementptr inbounds nuw float, ptr addrspace(3) @tonemap.sums, i64 %6, !dbg !104
  %arrayidx13.i.1 = getelementptr inbounds nuw i8, ptr addrspace(3) %7, i64 64, !dbg !104
  %8 = load float, ptr addrspace(3) %arrayidx13.i.1, align 4, !dbg !104, !tbaa !96
  %9 = load float, ptr addrspace(3) %arrayidx7.i, align 4, !dbg !105, !tbaa !96
  %add16.i.1 = fadd float %8, %9, !dbg !105
  store float %add16.i.1, ptr addrspace(3) %arrayidx7.i, align 4, !dbg !105, !tbaa !96
  br label %for.inc.i.1, !dbg !106

for.inc.i.1:                                      ; preds = %if.then.i.1, %for.inc.i
    #dbg_value(i32 8, !42, !DIExpression(DW_OP_constu, 0, DW_OP_swap, DW_OP_xderef), !98)
  tail call spir_func void @_Z7barrierj(i32 noundef 1) #5, !dbg !99
  %cmp9.i.2 = icmp ult i32 %conv2.i, 8, !dbg !102
  br i1 %cmp9.i.2, label %if.then.i.2, label %for.inc.i.2, !dbg !102

if.then.i.2:                                      ; preds = %for.inc.i.1
  %10 = and i64 %call1.i, 7, !dbg !104
  %11 = getelementptr inbounds nuw float, ptr addrspace(3) @tonemap.sums, i64 %10, !dbg !104
  %arrayidx13.i.2 = getelementptr inbounds nuw i8, ptr addrspace(3) %11, i64 32, !dbg !104
  %12 = load float, ptr addrspace(3) %arrayidx13.i.2, align 4, !dbg !104, !tbaa !96
  %13 = load float, ptr addrspace(3) %arrayidx7.i, align 4, !dbg !105, !tbaa !96
  %add16.i.2 = fadd float %12, %13, !dbg !105
  store float %add16.i.2, ptr addrspace(3) %arrayidx7.i, align 4, !dbg !105, !tbaa !96
  br label %for.inc.i.2, !dbg !106

for.inc.i.2:                                      ; preds = %if.then.i.2, %for.inc.i.1
    #dbg_value(i32 4, !42, !DIExpression(DW_OP_constu, 0, DW_OP_swap, DW_OP_xderef), !98)
  tail call spir_func void @_Z7barrierj(i32 noundef 1) #5, !dbg !99
  %cmp9.i.3 = icmp ult i32 %conv2.i, 4, !dbg !102
  br i1 %cmp9.i.3, label %if.then.i.3, label %for.inc.i.3, !dbg !102

if.then.i.3:                                      ; preds = %for.inc.i.2
  %14 = and i64 %call1.i, 3, !dbg !104
  %15 = getelementptr inbounds nuw float, ptr addrspace(3) @tonemap.sums, i64 %14, !dbg !104
  %arrayidx13.i.3 = getelementptr inbounds nuw i8, ptr addrspace(3) %15, i64 16, !dbg !104
  %16 = load float, ptr addrspace(3) %arrayidx13.i.3, align 4, !dbg !104, !tbaa !96
  %17 = load float, ptr addrspace(3) %arrayidx7.i, align 4, !dbg !105, !tbaa !96
  %add16.i.3 = fadd float %16, %17, !dbg !105
  store float %add16.i.3, ptr addrspace(3) %arrayidx7.i, align 4, !dbg !105, !tbaa !96
  br label %for.inc.i.3, !dbg !106

for.inc.i.3:                                      ; preds = %if.then.i.3, %for.inc.i.2
    #dbg_value(i32 2, !42, !DIExpression(DW_OP_constu, 0, DW_OP_swap, DW_OP_xderef), !98)
  tail call spir_func void @_Z7barrierj(i32 noundef 1) #5, !dbg !99
  %cmp9.i.4 = icmp ult i32 %conv2.i, 2, !dbg !102
  br i1 %cmp9.i.4, label %if.then.i.4, label %for.inc.i.4, !dbg !102

if.then.i.4:                                      ; preds = %for.inc.i.3
  %18 = and i64 %call1.i, 1, !dbg !104
  %19 = getelementptr inbounds nuw float, ptr addrspace(3) @tonemap.sums, i64 %18, !dbg !104
  %arrayidx13.i.4 = getelementptr inbounds nuw i8, ptr addrspace(3) %19, i64 8, !dbg !104
  %20 = load float, ptr addrspace(3) %arrayidx13.i.4, align 4, !dbg !104, !tbaa !96
  %21 = load float, ptr addrspace(3) %arrayidx7.i, align 4, !dbg !105, !tbaa !96
  %add16.i.4 = fadd float %20, %21, !dbg !105
  store float %add16.i.4, ptr addrspace(3) %arrayidx7.i, align 4, !dbg !105, !tbaa !96
  br label %for.inc.i.4, !dbg !106

for.inc.i.4:                                      ; preds = %if.then.i.4, %for.inc.i.3
    #dbg_value(i32 1, !42, !DIExpression(DW_OP_constu, 0, DW_OP_swap, DW_OP_xderef), !98)
  tail call spir_func void @_Z7barrierj(i32 noundef 1) #5, !dbg !99
  %cmp9.i.5 = icmp eq i32 %conv2.i, 0, !dbg !102
  br i1 %cmp9.i.5, label %if.then.i.5, label %for.inc.i.5, !dbg !102

if.then.i.5:                                      ; preds = %for.inc.i.4
  %22 = load float, ptr addrspace(3) getelementptr inbounds nuw (i8, ptr addrspace(3) @tonemap.sums, i64 4), align 4, !dbg !104, !tbaa !96
  %23 = load float, ptr addrspace(3) %arrayidx7.i, align 4, !dbg !105, !tbaa !96
  %add16.i.5 = fadd float %22, %23, !dbg !105
  store float %add16.i.5, ptr addrspace(3) %arrayidx7.i, align 4, !dbg !105, !tbaa !96
  br label %for.inc.i.5, !dbg !106

for.inc.i.5:                                      ; preds = %if.then.i.5, %for.inc.i.4
    #dbg_value(i32 0, !42, !DIExpression(DW_OP_constu, 0, DW_OP_swap, DW_OP_xderef), !98)
  tail call spir_func void @_Z7barrierj(i32 noundef 1) #5, !dbg !107
  %24 = load float, ptr addrspace(3) @tonemap.sums, align 4, !dbg !108, !tbaa !96
  %div17.i = fmul float %24, 1.562500e-02, !dbg !109
  %call18.i = tail call spir_func float @_Z3expf(float noundef %div17.i) #4, !dbg !110
    #dbg_value(float %call18.i, !44, !DIExpression(DW_OP_constu, 0, DW_OP_swap, DW_OP_xderef), !77)
  %mul.i = fmul float %settings1.sroa.0.0.copyload, %call.i2, !dbg !111
  %div19.i = fdiv float %mul.i, %call18.i, !dbg !112, !fpmath !113
    #dbg_value(float %div19.i, !45, !DIExpression(DW_OP_constu, 0, DW_OP_swap, DW_OP_xderef), !77)
    #dbg_value(float %div19.i, !114, !DIExpression(DW_OP_constu, 0, DW_OP_swap, DW_OP_xderef), !120)
    #dbg_value(float %settings1.sroa.4.0.copyload, !119, !DIExpression(DW_OP_constu, 0, DW_OP_swap, DW_OP_xderef), !120)
  %mul.i3 = fmul float %settings1.sroa.4.0.copyload, %settings1.sroa.4.0.copyload, !dbg !122
  %div.i = fdiv float %div19.i, %mul.i3, !dbg !123, !fpmath !113
  %add.i4 = fadd float %div.i, 1.000000e+00, !dbg !124
  %mul1.i = fmul float %div19.i, %add.i4, !dbg !125
  %add2.i = fadd float %div19.i, 1.000000e+00, !dbg !126
  %div3.i = fdiv float %mul1.i, %add2.i, !dbg !127, !fpmath !113
  %call21.i = tail call spir_func float @_Z4fmaxff(float noundef %call.i2, float noundef 0x3F1A36E2E0000000) #4, !dbg !128
  %div22.i = fdiv float %div3.i, %call21.i, !dbg !129, !fpmath !113
    #dbg_value(float %div22.i, !46, !DIExpression(DW_OP_constu, 0, DW_OP_swap, DW_OP_xderef), !77)
  %splat.splatinsert.i = insertelement <3 x float> poison, float %div22.i, i64 0, !dbg !130
  %splat.splat.i = shufflevector <3 x float> %splat.splatinsert.i, <3 x float> poison, <3 x i32> zeroinitializer, !dbg !130
  %mul23.i = fmul <3 x float> %1, %splat.splat.i, !dbg !131
  %call24.i = tail call spir_func <3 x float> @_Z5clampDv3_fff(<3 x float> noundef %mul23.i, float noundef 0.000000e+00, float noundef 1.000000e+00) #4, !dbg !132
  %call25.i = tail call spir_func <3 x float> @_Z4powrDv3_fS_(<3 x float> noundef %call24.i, <3 x float> noundef splat (float 0x3FDD1745C0000000)) #4, !dbg !133
  %cmp26.i = icmp ugt i32 %count, %conv.i, !dbg !134
  br i1 %cmp26.i, label %if.then28.i, label %__clang_ocl_kern_imp_tonemap.exit, !dbg !134

if.then28.i:                                      ; preds = %for.inc.i.5
  %vecinit.i = shufflevector <3 x float> %call25.i, <3 x float> poison, <4 x i32> <i32 0, i32 1, i32 2, i32 poison>, !dbg !136
  %vecinit30.i = shufflevector <4 x float> %vecinit.i, <4 x float> %0, <4 x i32> <i32 0, i32 1, i32 2, i32 7>, !dbg !136
  %mul31.i = fmul <4 x float> %vecinit30.i, splat (float 2.550000e+02), !dbg !137
  %call32.i = tail call spir_func <4 x i8> @_Z22convert_uchar4_sat_rteDv4_f(<4 x float> noundef %mul31.i) #4, !dbg !138
  %idxprom33.i = and i64 %call.i, 4294967295, !dbg !139
  %arrayidx34.i = getelementptr inbounds nuw <4 x i8>, ptr addrspace(1) %screen, i64 %idxprom33.i, !dbg !139
  store <4 x i8> %call32.i, ptr addrspace(1) %arrayidx34.i, align 4, !dbg !140, !tbaa !82
  br label %__clang_ocl_kern_imp_tonemap.exit, !dbg !139

__clang_ocl_kern_imp_tonemap.exit:                ; preds = %for.inc.i.5, %if.then28.i
  ret void, !dbg !141
}

; Function Attrs: alwaysinline convergent norecurse nounwind
define dso_local spir_func void @__clang_ocl_kern_imp_tonemap(ptr addrspace(1) noundef readonly align 16 captures(none) %pixels, ptr addrspace(1) noundef writeonly align 4 captures(none) %screen, i32 noundef %count, ptr noundef readonly byval(%struct.Settings) align 4 captures(none) %settings) local_unnamed_addr #1 !dbg !2 !kernel_arg_addr_space !67 !kernel_arg_access_qual !68 !kernel_arg_type !69 !kernel_arg_base_type !70 !kernel_arg_type_qual !71 !reqd_work_group_size !72 {
entry:
    #dbg_value(ptr addrspace(1) %pixels, !34, !DIExpression(DW_OP_constu, 0, DW_OP_swap, DW_OP_xderef), !142)
    #dbg_value(ptr addrspace(1) %screen, !35, !DIExpression(DW_OP_constu, 0, DW_OP_swap, DW_OP_xderef), !142)
    #dbg_value(i32 %count, !36, !DIExpression(DW_OP_constu, 0, DW_OP_swap, DW_OP_xderef), !142)
    #dbg_declare(ptr %settings, !37, !DIExpression(DW_OP_constu, 0, DW_OP_swap, DW_OP_xderef), !143)
  %call = tail call spir_func i64 @_Z13get_global_idj(i32 noundef 0) #4, !dbg !144
  %conv = trunc i64 %call to i32, !dbg !144
    #dbg_value(i32 %conv, !38, !DIExpression(DW_OP_constu, 0, DW_OP_swap, DW_OP_xderef), !142)
  %call1 = tail call spir_func i64 @_Z12get_local_idj(i32 noundef 0) #4, !dbg !145
  %conv2 = trunc i64 %call1 to i32, !dbg !145
    #dbg_value(i32 %conv2, !39, !DIExpression(DW_OP_constu, 0, DW_OP_swap, DW_OP_xderef), !142)
  %sub = add i32 %count, -1, !dbg !146
  %call3 = tail call spir_func i32 @_Z3minjj(i32 noundef %conv, i32 noundef %sub) #4, !dbg !147
  %idxprom = zext i32 %call3 to i64, !dbg !148
  %arrayidx = getelementptr inbounds nuw <4 x float>, ptr addrspace(1) %pixels, i64 %idxprom, !dbg !148
  %0 = load <4 x float>, ptr addrspace(1) %arrayidx, align 16, !dbg !148, !tbaa !82
    #dbg_value(<4 x float> %0, !40, !DIExpression(DW_OP_constu, 0, DW_OP_swap, DW_OP_xderef), !142)
    #dbg_value(<4 x float> %0, !83, !DIExpression(DW_OP_constu, 0, DW_OP_swap, DW_OP_xderef), !149)
  %1 = shufflevector <4 x float> %0, <4 x float> poison, <3 x i32> <i32 0, i32 1, i32 2>, !dbg !151
  %call.i = tail call spir_func float @_Z3dotDv3_fS_(<3 x float> noundef %1, <3 x float> noundef <float 0x3FCB367A00000000, float 0x3FE6E2EB20000000, float 0x3FB27BB300000000>) #4, !dbg !152
    #dbg_value(float %call.i, !41, !DIExpression(DW_OP_constu, 0, DW_OP_swap, DW_OP_xderef), !142)
  %add = fadd float %call.i, 0x3F1A36E2E0000000, !dbg !153
  %call5 = tail call spir_func float @_Z3logf(float noundef %add) #4, !dbg !154
  %idxprom6 = and i64 %call1, 4294967295, !dbg !155
  %arrayidx7 = getelementptr inbounds nuw float, ptr addrspace(3) @tonemap.sums, i64 %idxprom6, !dbg !155
  store float %call5, ptr addrspace(3) %arrayidx7, align 4, !dbg !156, !tbaa !96
    #dbg_value(i32 32, !42, !DIExpression(DW_OP_constu, 0, DW_OP_swap, DW_OP_xderef), !157)
    #dbg_value(i32 32, !42, !DIExpression(DW_OP_constu, 0, DW_OP_swap, DW_OP_xderef), !157)
  tail call spir_func void @_Z7barrierj(i32 noundef 1) #5, !dbg !158
  %cmp9 = icmp ult i32 %conv2, 32, !dbg !159
  br i1 %cmp9, label %if.then, label %for.inc, !dbg !159

if.then:                                          ; preds = %entry
  %2 = and i64 %call1, 31, !dbg !160
  %3 = getelementptr inbounds nuw float, ptr addrspace(3) @tonemap.sums, i64 %2, !dbg !160
  %arrayidx13 = getelementptr inbounds nuw i8, ptr addrspace(3) %3, i64 128, !dbg !160
  %4 = load float, ptr addrspace(3) %arrayidx13, align 4, !dbg !160, !tbaa !96
  %5 = load float, ptr addrspace(3) %arrayidx7, align 4, !dbg !161, !tbaa !96
  %add16 = fadd float %4, %5, !dbg !161
  store float %add16, ptr addrspace(3) %arrayidx7, align 4, !dbg !161, !tbaa !96
  br label %for.inc, !dbg !162

for.inc:                                          ; preds = %entry, %if.then
    #dbg_value(i32 16, !42, !DIExpression(DW_OP_constu, 0, DW_OP_swap, DW_OP_xderef), !157)
  tail call spir_func void @_Z7barrierj(i32 noundef 1) #5, !dbg !158
  %cmp9.1 = icmp ult i32 %conv2, 16, !dbg !159
  br i1 %cmp9.1, label %if.then.1, label %for.inc.1, !dbg !159

if.then.1:                                        ; preds = %for.inc
  %6 = and i64 %call1, 15, !dbg !160
  %7 = getelementptr inbounds nuw float, ptr addrspace(3) @tonemap.sums, i64 %6, !dbg !160
  %arrayidx13.1 = getelementptr inbounds nuw i8, ptr addrspace(3) %7, i64 64, !dbg !160
  %8 = load float, ptr addrspace(3) %arrayidx13.1, align 4, !dbg !160, !tbaa !96
  %9 = load float, ptr addrspace(3) %arrayidx7, align 4, !dbg !161, !tbaa !96
  %add16.1 = fadd float %8, %9, !dbg !161
  store float %add16.1, ptr addrspace(3) %arrayidx7, align 4, !dbg !161, !tbaa !96
  br label %for.inc.1, !dbg !162

for.inc.1:                                        ; preds = %if.then.1, %for.inc
    #dbg_value(i32 8, !42, !DIExpression(DW_OP_constu, 0, DW_OP_swap, DW_OP_xderef), !157)
  tail call spir_func void @_Z7barrierj(i32 noundef 1) #5, !dbg !158
  %cmp9.2 = icmp ult i32 %conv2, 8, !dbg !159
  br i1 %cmp9.2, label %if.then.2, label %for.inc.2, !dbg !159

if.then.2:                                        ; preds = %for.inc.1
  %10 = and i64 %call1, 7, !dbg !160
  %11 = getelementptr inbounds nuw float, ptr addrspace(3) @tonemap.sums, i64 %10, !dbg !160
  %arrayidx13.2 = getelementptr inbounds nuw i8, ptr addrspace(3) %11, i64 32, !dbg !160
  %12 = load float, ptr addrspace(3) %arrayidx13.2, align 4, !dbg !160, !tbaa !96
  %13 = load float, ptr addrspace(3) %arrayidx7, align 4, !dbg !161, !tbaa !96
  %add16.2 = fadd float %12, %13, !dbg !161
  store float %add16.2, ptr addrspace(3) %arrayidx7, align 4, !dbg !161, !tbaa !96
  br label %for.inc.2, !dbg !162

for.inc.2:                                        ; preds = %if.then.2, %for.inc.1
    #dbg_value(i32 4, !42, !DIExpression(DW_OP_constu, 0, DW_OP_swap, DW_OP_xderef), !157)
  tail call spir_func void @_Z7barrierj(i32 noundef 1) #5, !dbg !158
  %cmp9.3 = icmp ult i32 %conv2, 4, !dbg !159
  br i1 %cmp9.3, label %if.then.3, label %for.inc.3, !dbg !159

if.then.3:                                        ; preds = %for.inc.2
  %14 = and i64 %call1, 3, !dbg !160
  %15 = getelementptr inbounds nuw float, ptr addrspace(3) @tonemap.sums, i64 %14, !dbg !160
  %arrayidx13.3 = getelementptr inbounds nuw i8, ptr addrspace(3) %15, i64 16, !dbg !160
  %16 = load float, ptr addrspace(3) %arrayidx13.3, align 4, !dbg !160, !tbaa !96
  %17 = load float, ptr addrspace(3) %arrayidx7, align 4, !dbg !161, !tbaa !96
  %add16.3 = fadd float %16, %17, !dbg !161
  store float %add16.3, ptr addrspace(3) %arrayidx7, align 4, !dbg !161, !tbaa !96
  br label %for.inc.3, !dbg !162

for.inc.3:                                        ; preds = %if.then.3, %for.inc.2
    #dbg_value(i32 2, !42, !DIExpression(DW_OP_constu, 0, DW_OP_swap, DW_OP_xderef), !157)
  tail call spir_func void @_Z7barrierj(i32 noundef 1) #5, !dbg !158
  %cmp9.4 = icmp ult i32 %conv2, 2, !dbg !159
  br i1 %cmp9.4, label %if.then.4, label %for.inc.4, !dbg !159

if.then.4:                                        ; preds = %for.inc.3
  %18 = and i64 %call1, 1, !dbg !160
  %19 = getelementptr inbounds nuw float, ptr addrspace(3) @tonemap.sums, i64 %18, !dbg !160
  %arrayidx13.4 = getelementptr inbounds nuw i8, ptr addrspace(3) %19, i64 8, !dbg !160
  %20 = load float, ptr addrspace(3) %arrayidx13.4, align 4, !dbg !160, !tbaa !96
  %21 = load float, ptr addrspace(3) %arrayidx7, align 4, !dbg !161, !tbaa !96
  %add16.4 = fadd float %20, %21, !dbg !161
  store float %add16.4, ptr addrspace(3) %arrayidx7, align 4, !dbg !161, !tbaa !96
  br label %for.inc.4, !dbg !162

for.inc.4:                                        ; preds = %if.then.4, %for.inc.3
    #dbg_value(i32 1, !42, !DIExpression(DW_OP_constu, 0, DW_OP_swap, DW_OP_xderef), !157)
  tail call spir_func void @_Z7barrierj(i32 noundef 1) #5, !dbg !158
  %cmp9.5 = icmp eq i32 %conv2, 0, !dbg !159
  br i1 %cmp9.5, label %if.then.5, label %for.inc.5, !dbg !159

if.then.5:                                        ; preds = %for.inc.4
  %22 = load float, ptr addrspace(3) getelementptr inbounds nuw (i8, ptr addrspace(3) @tonemap.sums, i64 4), align 4, !dbg !160, !tbaa !96
  %23 = load float, ptr addrspace(3) %arrayidx7, align 4, !dbg !161, !tbaa !96
  %add16.5 = fadd float %22, %23, !dbg !161
  store float %add16.5, ptr addrspace(3) %arrayidx7, align 4, !dbg !161, !tbaa !96
  br label %for.inc.5, !dbg !162

for.inc.5:                                        ; preds = %if.then.5, %for.inc.4
    #dbg_value(i32 0, !42, !DIExpression(DW_OP_constu, 0, DW_OP_swap, DW_OP_xderef), !157)
  tail call spir_func void @_Z7barrierj(i32 noundef 1) #5, !dbg !163
  %24 = load float, ptr addrspace(3) @tonemap.sums, align 4, !dbg !164, !tbaa !96
  %div17 = fmul float %24, 1.562500e-02, !dbg !165
  %call18 = tail call spir_func float @_Z3expf(float noundef %div17) #4, !dbg !166
    #dbg_value(float %call18, !44, !DIExpression(DW_OP_constu, 0, DW_OP_swap, DW_OP_xderef), !142)
  %25 = load float, ptr %settings, align 4, !dbg !167, !tbaa !168
  %mul = fmul float %call.i, %25, !dbg !170
  %div19 = fdiv float %mul, %call18, !dbg !171, !fpmath !113
    #dbg_value(float %div19, !45, !DIExpression(DW_OP_constu, 0, DW_OP_swap, DW_OP_xderef), !142)
  %white = getelementptr inbounds nuw i8, ptr %settings, i64 4, !dbg !172
  %26 = load float, ptr %white, align 4, !dbg !172, !tbaa !173
    #dbg_value(float %div19, !114, !DIExpression(DW_OP_constu, 0, DW_OP_swap, DW_OP_xderef), !174)
    #dbg_value(float %26, !119, !DIExpression(DW_OP_constu, 0, DW_OP_swap, DW_OP_xderef), !174)
  %mul.i = fmul float %26, %26, !dbg !176
  %div.i = fdiv float %div19, %mul.i, !dbg !177, !fpmath !113
  %add.i = fadd float %div.i, 1.000000e+00, !dbg !178
  %mul1.i = fmul float %div19, %add.i, !dbg !179
  %add2.i = fadd float %div19, 1.000000e+00, !dbg !180
  %div3.i = fdiv float %mul1.i, %add2.i, !dbg !181, !fpmath !113
  %call21 = tail call spir_func float @_Z4fmaxff(float noundef %call.i, float noundef 0x3F1A36E2E0000000) #4, !dbg !182
  %div22 = fdiv float %div3.i, %call21, !dbg !183, !fpmath !113
    #dbg_value(float %div22, !46, !DIExpression(DW_OP_constu, 0, DW_OP_swap, DW_OP_xderef), !142)
  %splat.splatinsert = insertelement <3 x float> poison, float %div22, i64 0, !dbg !184
  %splat.splat = shufflevector <3 x float> %splat.splatinsert, <3 x float> poison, <3 x i32> zeroinitializer, !dbg !184
  %mul23 = fmul <3 x float> %1, %splat.splat, !dbg !185
  %call24 = tail call spir_func <3 x float> @_Z5clampDv3_fff(<3 x float> noundef %mul23, float noundef 0.000000e+00, float noundef 1.000000e+00) #4, !dbg !186
  %call25 = tail call spir_func <3 x float> @_Z4powrDv3_fS_(<3 x float> noundef %call24, <3 x float> noundef splat (float 0x3FDD1745C0000000)) #4, !dbg !187
  %cmp26 = icmp ugt i32 %count, %conv, !dbg !188
  br i1 %cmp26, label %if.then28, label %if.end35, !dbg !188

if.then28:                                        ; preds = %for.inc.5
  %vecinit = shufflevector <3 x float> %call25, <3 x float> poison, <4 x i32> <i32 0, i32 1, i32 2, i32 poison>, !dbg !189
  %vecinit30 = shufflevector <4 x float> %vecinit, <4 x float> %0, <4 x i32> <i32 0, i32 1, i32 2, i32 7>, !dbg !189
  %mul31 = fmul <4 x float> %vecinit30, splat (float 2.550000e+02), !dbg !190
  %call32 = tail call spir_func <4 x i8> @_Z22convert_uchar4_sat_rteDv4_f(<4 x float> noundef %mul31) #4, !dbg !191
  %idxprom33 = and i64 %call, 4294967295, !dbg !192
  %arrayidx34 = getelementptr inbounds nuw <4 x i8>, ptr addrspace(1) %screen, i64 %idxprom33, !dbg !192
  store <4 x i8> %call32, ptr addrspace(1) %arrayidx34, align 4, !dbg !193, !tbaa !82
  br label %if.end35, !dbg !192

if.end35:                                         ; preds = %if.then28, %for.inc.5
  ret void, !dbg !194
}

; Function Attrs: convergent mustprogress nofree nounwind willreturn memory(none)
declare !dbg !195 dso_local spir_func i64 @_Z13get_global_idj(i32 noundef) local_unnamed_addr #2

; Function Attrs: convergent mustprogress nofree nounwind willreturn memory(none)
declare !dbg !199 dso_local spir_func i64 @_Z12get_local_idj(i32 noundef) local_unnamed_addr #2

; Function Attrs: convergent mustprogress nofree nounwind willreturn memory(none)
declare !dbg !200 dso_local spir_func i32 @_Z3minjj(i32 noundef, i32 noundef) local_unnamed_addr #2

; Function Attrs: convergent mustprogress nofree nounwind willreturn memory(none)
declare !dbg !203 dso_local spir_func float @_Z3logf(float noundef) local_unnamed_addr #2

; Function Attrs: convergent nounwind
declare !dbg !206 dso_local spir_func void @_Z7barrierj(i32 noundef) local_unnamed_addr #3

; Function Attrs: convergent mustprogress nofree nounwind willreturn memory(none)
declare !dbg !210 dso_local spir_func float @_Z3expf(float noundef) local_unnamed_addr #2

; Function Attrs: convergent mustprogress nofree nounwind willreturn memory(none)
declare !dbg !211 dso_local spir_func float @_Z4fmaxff(float noundef, float noundef) local_unnamed_addr #2

; Function Attrs: convergent mustprogress nofree nounwind willreturn memory(none)
declare !dbg !212 dso_local spir_func <3 x float> @_Z4powrDv3_fS_(<3 x float> noundef, <3 x float> noundef) local_unnamed_addr #2

; Function Attrs: convergent mustprogress nofree nounwind willreturn memory(none)
declare !dbg !215 dso_local spir_func <3 x float> @_Z5clampDv3_fff(<3 x float> noundef, float noundef, float noundef) local_unnamed_addr #2

; Function Attrs: convergent mustprogress nofree nounwind willreturn memory(none)
declare !dbg !218 dso_local spir_func <4 x i8> @_Z22convert_uchar4_sat_rteDv4_f(<4 x float> noundef) local_unnamed_addr #2

; Function Attrs: convergent mustprogress nofree nounwind willreturn memory(none)
declare !dbg !222 dso_local spir_func float @_Z3dotDv3_fS_(<3 x float> noundef, <3 x float> noundef) local_unnamed_addr #2

attributes #0 = { convergent norecurse nounwind "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="true" }
attributes #1 = { alwaysinline convergent norecurse nounwind "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="true" }
attributes #2 = { convergent mustprogress nofree nounwind willreturn memory(none) "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #3 = { convergent nounwind "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #4 = { convergent nounwind willreturn memory(none) }
attributes #5 = { convergent nounwind }

!llvm.dbg.cu = !{!26}
!llvm.module.flags = !{!51, !52, !53, !54}
!opencl.ocl.version = !{!55}
!opencl.spir.version = !{!55}
!llvm.ident = !{!56}
!llvm.errno.tbaa = !{!57}

!0 = !DIGlobalVariableExpression(var: !1, expr: !DIExpression(DW_OP_constu, 3, DW_OP_swap, DW_OP_xderef))
!1 = distinct !DIGlobalVariable(name: "sums", scope: !2, file: !3, line: 15, type: !48, isLocal: true, isDefinition: true)
!2 = distinct !DISubprogram(name: "tonemap", linkageName: "__clang_ocl_kern_imp_tonemap", scope: !3, file: !3, line: 14, type: !4, scopeLine: 14, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !26, retainedNodes: !33)
!3 = !DIFile(filename: "tonemap.cl", directory: "examples", checksumkind: CSK_MD5, checksum: "498e6c70609f88ae0d0db4cb3574dc63")
!4 = !DISubroutineType(cc: DW_CC_LLVM_DeviceKernel, types: !5)
!5 = !{null, !6, !14, !19, !21}
!6 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !7, size: 64, dwarfAddressSpace: 1)
!7 = !DIDerivedType(tag: DW_TAG_const_type, baseType: !8)
!8 = !DIDerivedType(tag: DW_TAG_typedef, name: "float4", file: !9, line: 118, baseType: !10)
!9 = !DIFile(filename: "opencl-c-base.h", directory: "", checksumkind: CSK_MD5, checksum: "be11a690c37450a0034f006875ffc62b")
!10 = !DICompositeType(tag: DW_TAG_array_type, baseType: !11, size: 128, flags: DIFlagVector, elements: !12)
!11 = !DIBasicType(name: "float", size: 32, encoding: DW_ATE_float)
!12 = !{!13}
!13 = !DISubrange(count: 4)
!14 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !15, size: 64, dwarfAddressSpace: 1)
!15 = !DIDerivedType(tag: DW_TAG_typedef, name: "uchar4", file: !9, line: 83, baseType: !16)
!16 = !DICompositeType(tag: DW_TAG_array_type, baseType: !17, size: 32, flags: DIFlagVector, elements: !12)
!17 = !DIDerivedType(tag: DW_TAG_typedef, name: "uchar", file: !9, line: 28, baseType: !18)
!18 = !DIBasicType(name: "unsigned char", size: 8, encoding: DW_ATE_unsigned_char)
!19 = !DIDerivedType(tag: DW_TAG_typedef, name: "uint", file: !9, line: 38, baseType: !20)
!20 = !DIBasicType(name: "unsigned int", size: 32, encoding: DW_ATE_unsigned)
!21 = !DIDerivedType(tag: DW_TAG_typedef, name: "Settings", file: !3, line: 3, baseType: !22)
!22 = distinct !DICompositeType(tag: DW_TAG_structure_type, file: !3, line: 3, size: 64, elements: !23)
!23 = !{!24, !25}
!24 = !DIDerivedType(tag: DW_TAG_member, name: "exposure", scope: !22, file: !3, line: 3, baseType: !11, size: 32)
!25 = !DIDerivedType(tag: DW_TAG_member, name: "white", scope: !22, file: !3, line: 3, baseType: !11, size: 32, offset: 32)
!26 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !3, producer: "clang version 22.1.8", isOptimized: true, runtimeVersion: 0, emissionKind: FullDebug, retainedTypes: !27, globals: !32, splitDebugInlining: false, nameTableKind: None)
!27 = !{!28}
!28 = !DIDerivedType(tag: DW_TAG_typedef, name: "float3", file: !9, line: 117, baseType: !29)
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
!56 = !{!"clang version 22.1.8"}
!57 = !{!58, !58, i64 0}
!58 = !{!"int", !59, i64 0}
!59 = !{!"omnipotent char", !60, i64 0}
!60 = !{!"Simple C/C++ TBAA"}
!61 = distinct !DISubprogram(name: "tonemap", scope: !3, file: !3, line: 14, type: !4, scopeLine: 14, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !26, retainedNodes: !62)
!62 = !{!63, !64, !65, !66}
!63 = !DILocalVariable(name: "pixels", arg: 1, scope: !61, file: !3, line: 14, type: !6)
!64 = !DILocalVariable(name: "screen", arg: 2, scope: !61, file: !3, line: 14, type: !14)
!65 = !DILocalVariable(name: "count", arg: 3, scope: !61, file: !3, line: 14, type: !19)
!66 = !DILocalVariable(name: "settings", arg: 4, scope: !61, file: !3, line: 14, type: !21)
!67 = !{i32 1, i32 1, i32 0, i32 0}
!68 = !{!"none", !"none", !"none", !"none"}
!69 = !{!"float4*", !"uchar4*", !"uint", !"Settings"}
!70 = !{!"float __attribute__((ext_vector_type(4)))*", !"uchar __attribute__((ext_vector_type(4)))*", !"uint", !"Settings"}
!71 = !{!"const", !"", !"", !""}
!72 = !{i32 64, i32 1, i32 1}
!73 = !DILocation(line: 0, scope: !61)
!74 = !DILocation(line: 14, column: 94, scope: !61)
!75 = !DILocation(line: 16, column: 13, scope: !2, inlinedAt: !76)
!76 = distinct !DILocation(line: 14, column: 104, scope: !61)
!77 = !DILocation(line: 0, scope: !2, inlinedAt: !76)
!78 = !DILocation(line: 16, column: 38, scope: !2, inlinedAt: !76)
!79 = !DILocation(line: 17, column: 40, scope: !2, inlinedAt: !76)
!80 = !DILocation(line: 17, column: 26, scope: !2, inlinedAt: !76)
!81 = !DILocation(line: 17, column: 19, scope: !2, inlinedAt: !76)
!82 = !{!59, !59, i64 0}
!83 = !DILocalVariable(name: "colour", arg: 1, scope: !84, file: !3, line: 5, type: !8)
!84 = distinct !DISubprogram(name: "luminance", scope: !3, file: !3, line: 5, type: !85, scopeLine: 5, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagLocalToUnit | DISPFlagDefinition | DISPFlagOptimized, unit: !26, retainedNodes: !87)
!85 = !DISubroutineType(cc: DW_CC_LLVM_SpirFunction, types: !86)
!86 = !{!11, !8}
!87 = !{!83}
!88 = !DILocation(line: 0, scope: !84, inlinedAt: !89)
!89 = distinct !DILocation(line: 18, column: 22, scope: !2, inlinedAt: !76)
!90 = !DILocation(line: 6, column: 14, scope: !84, inlinedAt: !89)
!91 = !DILocation(line: 6, column: 10, scope: !84, inlinedAt: !89)
!92 = !DILocation(line: 20, column: 31, scope: !2, inlinedAt: !76)
!93 = !DILocation(line: 20, column: 16, scope: !2, inlinedAt: !76)
!94 = !DILocation(line: 20, column: 3, scope: !2, inlinedAt: !76)
!95 = !DILocation(line: 20, column: 14, scope: !2, inlinedAt: !76)
!96 = !{!97, !97, i64 0}
!97 = !{!"float", !59, i64 0}
!98 = !DILocation(line: 0, scope: !43, inlinedAt: !76)
!99 = !DILocation(line: 22, column: 5, scope: !100, inlinedAt: !76)
!100 = distinct !DILexicalBlock(scope: !101, file: !3, line: 21, column: 51)
!101 = distinct !DILexicalBlock(scope: !43, file: !3, line: 21, column: 3)
!102 = !DILocation(line: 23, column: 14, scope: !103, inlinedAt: !76)
!103 = distinct !DILexicalBlock(scope: !100, file: !3, line: 23, column: 9)
!104 = !DILocation(line: 24, column: 21, scope: !103, inlinedAt: !76)
!105 = !DILocation(line: 24, column: 18, scope: !103, inlinedAt: !76)
!106 = !DILocation(line: 24, column: 7, scope: !103, inlinedAt: !76)
!107 = !DILocation(line: 26, column: 3, scope: !2, inlinedAt: !76)
!108 = !DILocation(line: 27, column: 20, scope: !2, inlinedAt: !76)
!109 = !DILocation(line: 27, column: 28, scope: !2, inlinedAt: !76)
!110 = !DILocation(line: 27, column: 16, scope: !2, inlinedAt: !76)
!111 = !DILocation(line: 29, column: 28, scope: !2, inlinedAt: !76)
!112 = !DILocation(line: 29, column: 48, scope: !2, inlinedAt: !76)
!113 = !{float 2.500000e+00}
!114 = !DILocalVariable(name: "level", arg: 1, scope: !115, file: !3, line: 9, type: !11)
!115 = distinct !DISubprogram(name: "reinhard", scope: !3, file: !3, line: 9, type: !116, scopeLine: 9, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagLocalToUnit | DISPFlagDefinition | DISPFlagOptimized, unit: !26, retainedNodes: !118)
!116 = !DISubroutineType(cc: DW_CC_LLVM_SpirFunction, types: !117)
!117 = !{!11, !11, !11}
!118 = !{!114, !119}
!119 = !DILocalVariable(name: "white", arg: 2, scope: !115, file: !3, line: 9, type: !11)
!120 = !DILocation(line: 0, scope: !115, inlinedAt: !121)
!121 = distinct !DILocation(line: 30, column: 16, scope: !2, inlinedAt: !76)
!122 = !DILocation(line: 10, column: 41, scope: !115, inlinedAt: !121)
!123 = !DILocation(line: 10, column: 32, scope: !115, inlinedAt: !121)
!124 = !DILocation(line: 10, column: 24, scope: !115, inlinedAt: !121)
!125 = !DILocation(line: 10, column: 16, scope: !115, inlinedAt: !121)
!126 = !DILocation(line: 10, column: 59, scope: !115, inlinedAt: !121)
!127 = !DILocation(line: 10, column: 51, scope: !115, inlinedAt: !121)
!128 = !DILocation(line: 30, column: 50, scope: !2, inlinedAt: !76)
!129 = !DILocation(line: 30, column: 48, scope: !2, inlinedAt: !76)
!130 = !DILocation(line: 31, column: 42, scope: !2, inlinedAt: !76)
!131 = !DILocation(line: 31, column: 40, scope: !2, inlinedAt: !76)
!132 = !DILocation(line: 31, column: 23, scope: !2, inlinedAt: !76)
!133 = !DILocation(line: 31, column: 18, scope: !2, inlinedAt: !76)
!134 = !DILocation(line: 32, column: 10, scope: !135, inlinedAt: !76)
!135 = distinct !DILexicalBlock(scope: !2, file: !3, line: 32, column: 7)
!136 = !DILocation(line: 33, column: 49, scope: !135, inlinedAt: !76)
!137 = !DILocation(line: 33, column: 67, scope: !135, inlinedAt: !76)
!138 = !DILocation(line: 33, column: 18, scope: !135, inlinedAt: !76)
!139 = !DILocation(line: 33, column: 5, scope: !135, inlinedAt: !76)
!140 = !DILocation(line: 33, column: 16, scope: !135, inlinedAt: !76)
!141 = !DILocation(line: 34, column: 1, scope: !61)
!142 = !DILocation(line: 0, scope: !2)
!143 = !DILocation(line: 14, column: 94, scope: !2)
!144 = !DILocation(line: 16, column: 13, scope: !2)
!145 = !DILocation(line: 16, column: 38, scope: !2)
!146 = !DILocation(line: 17, column: 40, scope: !2)
!147 = !DILocation(line: 17, column: 26, scope: !2)
!148 = !DILocation(line: 17, column: 19, scope: !2)
!149 = !DILocation(line: 0, scope: !84, inlinedAt: !150)
!150 = distinct !DILocation(line: 18, column: 22, scope: !2)
!151 = !DILocation(line: 6, column: 14, scope: !84, inlinedAt: !150)
!152 = !DILocation(line: 6, column: 10, scope: !84, inlinedAt: !150)
!153 = !DILocation(line: 20, column: 31, scope: !2)
!154 = !DILocation(line: 20, column: 16, scope: !2)
!155 = !DILocation(line: 20, column: 3, scope: !2)
!156 = !DILocation(line: 20, column: 14, scope: !2)
!157 = !DILocation(line: 0, scope: !43)
!158 = !DILocation(line: 22, column: 5, scope: !100)
!159 = !DILocation(line: 23, column: 14, scope: !103)
!160 = !DILocation(line: 24, column: 21, scope: !103)
!161 = !DILocation(line: 24, column: 18, scope: !103)
!162 = !DILocation(line: 24, column: 7, scope: !103)
!163 = !DILocation(line: 26, column: 3, scope: !2)
!164 = !DILocation(line: 27, column: 20, scope: !2)
!165 = !DILocation(line: 27, column: 28, scope: !2)
!166 = !DILocation(line: 27, column: 16, scope: !2)
!167 = !DILocation(line: 29, column: 39, scope: !2)
!168 = !{!169, !97, i64 0}
!169 = !{!"", !97, i64 0, !97, i64 4}
!170 = !DILocation(line: 29, column: 28, scope: !2)
!171 = !DILocation(line: 29, column: 48, scope: !2)
!172 = !DILocation(line: 30, column: 41, scope: !2)
!173 = !{!169, !97, i64 4}
!174 = !DILocation(line: 0, scope: !115, inlinedAt: !175)
!175 = distinct !DILocation(line: 30, column: 16, scope: !2)
!176 = !DILocation(line: 10, column: 41, scope: !115, inlinedAt: !175)
!177 = !DILocation(line: 10, column: 32, scope: !115, inlinedAt: !175)
!178 = !DILocation(line: 10, column: 24, scope: !115, inlinedAt: !175)
!179 = !DILocation(line: 10, column: 16, scope: !115, inlinedAt: !175)
!180 = !DILocation(line: 10, column: 59, scope: !115, inlinedAt: !175)
!181 = !DILocation(line: 10, column: 51, scope: !115, inlinedAt: !175)
!182 = !DILocation(line: 30, column: 50, scope: !2)
!183 = !DILocation(line: 30, column: 48, scope: !2)
!184 = !DILocation(line: 31, column: 42, scope: !2)
!185 = !DILocation(line: 31, column: 40, scope: !2)
!186 = !DILocation(line: 31, column: 23, scope: !2)
!187 = !DILocation(line: 31, column: 18, scope: !2)
!188 = !DILocation(line: 32, column: 10, scope: !135)
!189 = !DILocation(line: 33, column: 49, scope: !135)
!190 = !DILocation(line: 33, column: 67, scope: !135)
!191 = !DILocation(line: 33, column: 18, scope: !135)
!192 = !DILocation(line: 33, column: 5, scope: !135)
!193 = !DILocation(line: 33, column: 16, scope: !135)
!194 = !DILocation(line: 34, column: 1, scope: !2)
!195 = !DISubprogram(name: "get_global_id", linkageName: "_Z13get_global_idj", scope: !3, file: !3, line: 16, type: !196, flags: DIFlagArtificial | DIFlagPrototyped, spFlags: DISPFlagOptimized)
!196 = !DISubroutineType(cc: DW_CC_LLVM_SpirFunction, types: !197)
!197 = !{!198, !20}
!198 = !DIBasicType(name: "unsigned long", size: 64, encoding: DW_ATE_unsigned)
!199 = !DISubprogram(name: "get_local_id", linkageName: "_Z12get_local_idj", scope: !3, file: !3, line: 16, type: !196, flags: DIFlagArtificial | DIFlagPrototyped, spFlags: DISPFlagOptimized)
!200 = !DISubprogram(name: "min", linkageName: "_Z3minjj", scope: !3, file: !3, line: 17, type: !201, flags: DIFlagArtificial | DIFlagPrototyped, spFlags: DISPFlagOptimized)
!201 = !DISubroutineType(cc: DW_CC_LLVM_SpirFunction, types: !202)
!202 = !{!20, !20, !20}
!203 = !DISubprogram(name: "log", linkageName: "_Z3logf", scope: !3, file: !3, line: 20, type: !204, flags: DIFlagArtificial | DIFlagPrototyped, spFlags: DISPFlagOptimized)
!204 = !DISubroutineType(cc: DW_CC_LLVM_SpirFunction, types: !205)
!205 = !{!11, !11}
!206 = !DISubprogram(name: "barrier", linkageName: "_Z7barrierj", scope: !3, file: !3, line: 22, type: !207, flags: DIFlagArtificial | DIFlagPrototyped, spFlags: DISPFlagOptimized)
!207 = !DISubroutineType(cc: DW_CC_LLVM_SpirFunction, types: !208)
!208 = !{null, !209}
!209 = !DIDerivedType(tag: DW_TAG_typedef, name: "cl_mem_fence_flags", file: !9, line: 281, baseType: !19)
!210 = !DISubprogram(name: "exp", linkageName: "_Z3expf", scope: !3, file: !3, line: 27, type: !204, flags: DIFlagArtificial | DIFlagPrototyped, spFlags: DISPFlagOptimized)
!211 = !DISubprogram(name: "fmax", linkageName: "_Z4fmaxff", scope: !3, file: !3, line: 30, type: !116, flags: DIFlagArtificial | DIFlagPrototyped, spFlags: DISPFlagOptimized)
!212 = !DISubprogram(name: "powr", linkageName: "_Z4powrDv3_fS_", scope: !3, file: !3, line: 31, type: !213, flags: DIFlagArtificial | DIFlagPrototyped, spFlags: DISPFlagOptimized)
!213 = !DISubroutineType(cc: DW_CC_LLVM_SpirFunction, types: !214)
!214 = !{!29, !29, !29}
!215 = !DISubprogram(name: "clamp", linkageName: "_Z5clampDv3_fff", scope: !3, file: !3, line: 31, type: !216, flags: DIFlagArtificial | DIFlagPrototyped, spFlags: DISPFlagOptimized)
!216 = !DISubroutineType(cc: DW_CC_LLVM_SpirFunction, types: !217)
!217 = !{!29, !29, !11, !11}
!218 = !DISubprogram(name: "convert_uchar4_sat_rte", linkageName: "_Z22convert_uchar4_sat_rteDv4_f", scope: !3, file: !3, line: 33, type: !219, flags: DIFlagArtificial | DIFlagPrototyped, spFlags: DISPFlagOptimized)
!219 = !DISubroutineType(cc: DW_CC_LLVM_SpirFunction, types: !220)
!220 = !{!221, !10}
!221 = !DICompositeType(tag: DW_TAG_array_type, baseType: !18, size: 32, flags: DIFlagVector, elements: !12)
!222 = !DISubprogram(name: "dot", linkageName: "_Z3dotDv3_fS_", scope: !3, file: !3, line: 6, type: !223, flags: DIFlagArtificial | DIFlagPrototyped, spFlags: DISPFlagOptimized)
!223 = !DISubroutineType(cc: DW_CC_LLVM_SpirFunction, types: !224)
!224 = !{!11, !29, !29}
