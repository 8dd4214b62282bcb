; A slot that is read as a float, as bytes and as a vector keeps its bits as values.
; EXPECT: 0x1111ff11 0x40800000
; FLAGS: -O1
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-G1"
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %slot = alloca { i32, float }, align 8
  %copy = alloca [8 x i8], align 8
  %a.at = getelementptr i32, ptr addrspace(1) %in, i64 1
  %a = load i32, ptr addrspace(1) %a.at, align 4
  call void @llvm.memset.p0.i32(ptr %slot, i8 17, i32 8, i1 false)
  %second = getelementptr i8, ptr %slot, i32 4
  %float = uitofp i32 %a to float
  store float %float, ptr %second
  %byte = getelementptr i8, ptr %slot, i32 1
  store i8 -1, ptr %byte
  call void @llvm.memcpy.p0.p0.i32(ptr %copy, ptr %slot, i32 8, i1 false)
  %both = load <2 x i32>, ptr %copy
  %out0 = getelementptr i32, ptr addrspace(1) %out, i64 0
  store <2 x i32> %both, ptr addrspace(1) %out0, align 4
  ret void
}

declare void @llvm.memset.p0.i32(ptr, i8, i32, i1)
declare void @llvm.memcpy.p0.p0.i32(ptr, ptr, i32, i1)
