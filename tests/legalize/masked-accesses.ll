; Gathers, scatters and masked accesses through vectors of pointers touch only the enabled lanes.
; EXPECT: 0 4 0 0 0 0 0 22 0 0 31 0 4 9 22 31 1 9 7 10
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-G1"
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %index.at = getelementptr i32, ptr addrspace(1) %in, i64 0
  %index = load <4 x i32>, ptr addrspace(1) %index.at, align 4
  %mask = icmp ne <4 x i32> %index, <i32 0, i32 4, i32 0, i32 0>
  %sources = getelementptr i32, ptr addrspace(1) %in, <4 x i32> %index
  %gathered = call <4 x i32> @llvm.masked.gather.v4i32.v4p1(<4 x ptr addrspace(1)> %sources, i32 4, <4 x i1> %mask, <4 x i32> <i32 9, i32 9, i32 9, i32 9>)
  %out12 = getelementptr i32, ptr addrspace(1) %out, i64 12
  store <4 x i32> %gathered, ptr addrspace(1) %out12, align 4
  %targets = getelementptr i32, ptr addrspace(1) %out, <4 x i32> %index
  call void @llvm.masked.scatter.v4i32.v4p1(<4 x i32> %gathered, <4 x ptr addrspace(1)> %targets, i32 4, <4 x i1> %mask)
  %loaded = call <4 x i32> @llvm.masked.load.v4i32.p1(ptr addrspace(1) %in, i32 4, <4 x i1> %mask, <4 x i32> %gathered)
  %out16 = getelementptr i32, ptr addrspace(1) %out, i64 16
  store <4 x i32> %loaded, ptr addrspace(1) %out16, align 4
  ret void
}

declare <4 x i32> @llvm.masked.gather.v4i32.v4p1(<4 x ptr addrspace(1)>, i32, <4 x i1>, <4 x i32>)
declare void @llvm.masked.scatter.v4i32.v4p1(<4 x i32>, <4 x ptr addrspace(1)>, i32, <4 x i1>)
declare <4 x i32> @llvm.masked.load.v4i32.p1(ptr addrspace(1), i32, <4 x i1>, <4 x i32>)
