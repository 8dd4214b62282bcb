; Calls and variables that name SPIR-V's own instructions and builtins, as SYCL and HIP write them.
; TARGETS: opencl
; CHECK: OpDecorate %* SpecId 7
; CHECK: OpSpecConstant %* 40
; EXPECT: 1 255 7 40 4 1 1
target triple = "spir64"

@__spirv_BuiltInWorkgroupSize = external addrspace(1) constant <3 x i64>

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %size = load i64, ptr addrspace(4) getelementptr (i8, ptr addrspace(4) addrspacecast (ptr addrspace(1) @__spirv_BuiltInWorkgroupSize to ptr addrspace(4)), i64 8)
  %r0 = trunc i64 %size to i32
  store i32 %r0, ptr addrspace(1) %out
  %byte = call spir_func i8 @_Z34__spirv_ConvertFToU_Ruchar_sat_rtef(float 300.0)
  %r1 = zext i8 %byte to i32
  %out1 = getelementptr i32, ptr addrspace(1) %out, i64 1
  store i32 %r1, ptr addrspace(1) %out1
  %r2 = call spir_func i32 @_Z17__spirv_ocl_s_maxii(i32 -9, i32 7)
  %out2 = getelementptr i32, ptr addrspace(1) %out, i64 2
  store i32 %r2, ptr addrspace(1) %out2
  %r3 = call spir_func i32 @_Z20__spirv_SpecConstantii(i32 7, i32 40)
  %out3 = getelementptr i32, ptr addrspace(1) %out, i64 3
  store i32 %r3, ptr addrspace(1) %out3
  %out4 = getelementptr i32, ptr addrspace(1) %out, i64 4
  %old = call spir_func i32 @_Z18__spirv_AtomicIAddPU3AS1iiii(ptr addrspace(1) %out4, i32 1, i32 0, i32 4)
  call spir_func void @_Z22__spirv_ControlBarrieriii(i32 2, i32 2, i32 272)
  %nan = call spir_func i8 @_Z13__spirv_IsNanf(float 0x7FF8000000000000)
  %r5 = zext i8 %nan to i32
  %out5 = getelementptr i32, ptr addrspace(1) %out, i64 5
  store i32 %r5, ptr addrspace(1) %out5
  %groups = call spir_func i64 @_Z28__spirv_BuiltInNumWorkgroupsi(i32 0)
  %r6 = trunc i64 %groups to i32
  %out6 = getelementptr i32, ptr addrspace(1) %out, i64 6
  store i32 %r6, ptr addrspace(1) %out6
  ret void
}

declare spir_func i8 @_Z34__spirv_ConvertFToU_Ruchar_sat_rtef(float)
declare spir_func i32 @_Z17__spirv_ocl_s_maxii(i32, i32)
declare spir_func i32 @_Z20__spirv_SpecConstantii(i32, i32)
declare spir_func i32 @_Z18__spirv_AtomicIAddPU3AS1iiii(ptr addrspace(1), i32, i32, i32)
declare spir_func void @_Z22__spirv_ControlBarrieriii(i32, i32, i32)
declare spir_func i8 @_Z13__spirv_IsNanf(float)
declare spir_func i64 @_Z28__spirv_BuiltInNumWorkgroupsi(i32)
