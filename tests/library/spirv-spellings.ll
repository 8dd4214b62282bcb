; SPIR-V's own names for the builtins mean the same on every target, as SYCL writes them.
; ITEMS: 4
; EXPECT: 22 6 1 4 255 3 1 10 13 0 1 5 12 500 866 2
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-G1"
target triple = "spir64"

@__spirv_BuiltInLocalInvocationId = external addrspace(1) constant <3 x i64>, align 32
@__spirv_BuiltInWorkgroupSize = external addrspace(1) constant <3 x i64>, align 32

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %ids = load <3 x i64>, ptr addrspace(1) @__spirv_BuiltInLocalInvocationId, align 32
  %id = extractelement <3 x i64> %ids, i32 0
  %own = getelementptr i32, ptr addrspace(1) %in, i64 %id
  %x = load i32, ptr addrspace(1) %own
  %sum = call spir_func i32 @_Z17__spirv_GroupIAddiij(i32 2, i32 0, i32 %x)
  store i32 %sum, ptr addrspace(1) %out
  %out1 = getelementptr i32, ptr addrspace(1) %out, i64 1
  %word = trunc i64 %id to i32
  %old = call spir_func i32 @_Z18__spirv_AtomicIAddPU3AS1jiij(ptr addrspace(1) %out1, i32 1, i32 0, i32 %word)
  call spir_func void @_Z22__spirv_ControlBarrieriii(i32 2, i32 2, i32 528)
  %out2 = getelementptr i32, ptr addrspace(1) %out, i64 2
  %was = call spir_func i32 @_Z29__spirv_AtomicCompareExchangePU3AS1jiiijj(ptr addrspace(1) %out2, i32 1, i32 528, i32 0, i32 1, i32 0)
  %size = load i64, ptr addrspace(1) @__spirv_BuiltInWorkgroupSize, align 32
  %size.word = trunc i64 %size to i32
  %out3 = getelementptr i32, ptr addrspace(1) %out, i64 3
  store i32 %size.word, ptr addrspace(1) %out3
  %total = uitofp i32 %sum to float
  %large = fmul float %total, 100.0
  %byte = call spir_func i8 @_Z30__spirv_ConvertFToU_Ruchar_satf(float %large)
  %byte.word = zext i8 %byte to i32
  %out4 = getelementptr i32, ptr addrspace(1) %out, i64 4
  store i32 %byte.word, ptr addrspace(1) %out4
  %tenth = call float @llvm.fpbuiltin.fdiv.f32(float %total, float 10.0) "fpbuiltin-max-error"="2.5"
  %up = call spir_func i32 @_Z28__spirv_ConvertFToS_Rint_rtpf(float %tenth)
  %out5 = getelementptr i32, ptr addrspace(1) %out, i64 5
  store i32 %up, ptr addrspace(1) %out5
  %is_less = call spir_func i1 @_Z20__spirv_FOrdLessThanff(float %tenth, float %total)
  %less.word = zext i1 %is_less to i32
  %out6 = getelementptr i32, ptr addrspace(1) %out, i64 6
  store i32 %less.word, ptr addrspace(1) %out6
  %second = getelementptr i32, ptr addrspace(1) %in, i64 1
  %pair = call spir_func <2 x i32> @_Z25__spirv_ocl_vloadn_Ruint2mPU3AS1Kji(i64 1, ptr addrspace(1) %second, i32 2)
  %out7 = getelementptr i32, ptr addrspace(1) %out, i64 7
  call spir_func void @_Z19__spirv_ocl_vstorenDv2_jmPU3AS1j(<2 x i32> %pair, i64 0, ptr addrspace(1) %out7)
  %before = call spir_func i32 @_Z17__spirv_GroupIAddiij(i32 2, i32 2, i32 %x)
  %out9 = getelementptr [1 x i32], ptr addrspace(1) %out, i64 9, i64 %id
  store i32 %before, ptr addrspace(1) %out9
  %sixth = call float @llvm.fpbuiltin.fdiv.f32(float %total, float 132.0) "fpbuiltin-max-error"="0.5"
  %both = call { float, float } @llvm.sincospi.f32(float %sixth)
  %sine = extractvalue { float, float } %both, 0
  %cosine = extractvalue { float, float } %both, 1
  %first = insertelement <2 x float> poison, float %sine, i32 0
  %lanes = insertelement <2 x float> %first, float %cosine, i32 1
  %scaled = fmul <2 x float> %lanes, splat (float 1000.0)
  %thousandths = call spir_func <2 x i32> @_Z29__spirv_ConvertFToS_Rint2_rteDv2_f(<2 x float> %scaled)
  %out13 = getelementptr i32, ptr addrspace(1) %out, i64 13
  store <2 x i32> %thousandths, ptr addrspace(1) %out13, align 4
  %root = call float @llvm.fpbuiltin.log2.f32(float %total) "fpbuiltin-max-error"="4.0"
  %whole = fptoui float %root to i32
  %half = lshr i32 %whole, 1
  %out15 = getelementptr i32, ptr addrspace(1) %out, i64 15
  store i32 %half, ptr addrspace(1) %out15
  ret void
}

declare spir_func i32 @_Z17__spirv_GroupIAddiij(i32, i32, i32) convergent
declare spir_func i32 @_Z18__spirv_AtomicIAddPU3AS1jiij(ptr addrspace(1), i32, i32, i32)
declare spir_func i32 @_Z29__spirv_AtomicCompareExchangePU3AS1jiiijj(ptr addrspace(1), i32, i32, i32, i32, i32)
declare spir_func void @_Z22__spirv_ControlBarrieriii(i32, i32, i32) convergent
declare spir_func i8 @_Z30__spirv_ConvertFToU_Ruchar_satf(float)
declare spir_func i32 @_Z28__spirv_ConvertFToS_Rint_rtpf(float)
declare spir_func <2 x i32> @_Z29__spirv_ConvertFToS_Rint2_rteDv2_f(<2 x float>)
declare spir_func i1 @_Z20__spirv_FOrdLessThanff(float, float)
declare spir_func <2 x i32> @_Z25__spirv_ocl_vloadn_Ruint2mPU3AS1Kji(i64, ptr addrspace(1), i32)
declare spir_func void @_Z19__spirv_ocl_vstorenDv2_jmPU3AS1j(<2 x i32>, i64, ptr addrspace(1))
declare float @llvm.fpbuiltin.fdiv.f32(float, float)
declare float @llvm.fpbuiltin.log2.f32(float)
declare { float, float } @llvm.sincospi.f32(float)
