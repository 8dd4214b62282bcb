; Strided accesses, reversals, splices and searches within a length.
; EXPECT: 13 10 7 4 7 0 4 0 1 0 7 13 16 19 1
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-G1"
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %a = load <4 x i32>, ptr addrspace(1) %in, align 4
  %b.at = getelementptr i32, ptr addrspace(1) %in, i64 4
  %b = load <4 x i32>, ptr addrspace(1) %b.at, align 4
  %one = extractelement <4 x i32> %a, i32 0
  %three = add i32 %one, 2
  %low = and <4 x i32> %a, splat (i32 1)
  %even = icmp eq <4 x i32> %low, zeroinitializer
  %apart = call <4 x i32> @llvm.experimental.vp.strided.load.v4i32.p1.i32(ptr addrspace(1) %b.at, i32 -4, <4 x i1> splat (i1 true), i32 4)
  %out0 = getelementptr i32, ptr addrspace(1) %out, i64 0
  store <4 x i32> %apart, ptr addrspace(1) %out0, align 4
  %reversed = call <4 x i32> @llvm.experimental.vp.reverse.v4i32(<4 x i32> %a, <4 x i1> splat (i1 true), i32 %three)
  %spaced = getelementptr i32, ptr addrspace(1) %out, i64 4
  call void @llvm.experimental.vp.strided.store.v4i32.p1.i32(<4 x i32> %reversed, ptr addrspace(1) %spaced, i32 8, <4 x i1> splat (i1 true), i32 %three)
  %spliced = call <4 x i32> @llvm.experimental.vp.splice.v4i32(<4 x i32> %a, <4 x i32> %b, i32 -1, <4 x i1> splat (i1 true), i32 %three, i32 4)
  %out10 = getelementptr i32, ptr addrspace(1) %out, i64 10
  store <4 x i32> %spliced, ptr addrspace(1) %out10, align 4
  %none = call i32 @llvm.vp.cttz.elts.i32.v4i1(<4 x i1> %even, i1 false, <4 x i1> splat (i1 true), i32 %one)
  %out14 = getelementptr i32, ptr addrspace(1) %out, i64 14
  store i32 %none, ptr addrspace(1) %out14, align 4
  ret void
}

declare <4 x i32> @llvm.experimental.vp.strided.load.v4i32.p1.i32(ptr addrspace(1), i32, <4 x i1>, i32)
declare <4 x i32> @llvm.experimental.vp.reverse.v4i32(<4 x i32>, <4 x i1>, i32)
declare void @llvm.experimental.vp.strided.store.v4i32.p1.i32(<4 x i32>, ptr addrspace(1), i32, <4 x i1>, i32)
declare <4 x i32> @llvm.experimental.vp.splice.v4i32(<4 x i32>, <4 x i32>, i32, <4 x i1>, i32, i32)
declare i32 @llvm.vp.cttz.elts.i32.v4i1(<4 x i1>, i1, <4 x i1>, i32)
