; A lane that the mask or the length turns off is not accessed, divided or counted. The words are those of LLVM 23's x86 code.
; EXPECT: 1 2 6 0 1 16 7 10 112 4 0 0 1 1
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
  %divisors = sub <4 x i32> splat (i32 10), %a
  %quotients = call <4 x i32> @llvm.vp.udiv.v4i32(<4 x i32> %b, <4 x i32> %divisors, <4 x i1> splat (i1 true), i32 %three)
  %row = getelementptr i32, ptr addrspace(1) %out, i64 0
  call void @llvm.vp.store.v4i32.p1(<4 x i32> %quotients, ptr addrspace(1) align 4 %row, <4 x i1> splat (i1 true), i32 %three)
  %loaded = call <4 x i32> @llvm.vp.load.v4i32.p1(ptr addrspace(1) align 4 %b.at, <4 x i1> %even, i32 %three)
  %merged = call <4 x i32> @llvm.vp.merge.v4i32(<4 x i1> %even, <4 x i32> %loaded, <4 x i32> %a, i32 %three)
  %out4 = getelementptr i32, ptr addrspace(1) %out, i64 4
  store <4 x i32> %merged, ptr addrspace(1) %out4, align 4
  %sum = call i32 @llvm.vp.reduce.add.v4i32(i32 100, <4 x i32> %a, <4 x i1> splat (i1 true), i32 %three)
  %out8 = getelementptr i32, ptr addrspace(1) %out, i64 8
  store i32 %sum, ptr addrspace(1) %out8, align 4
  %most = call i32 @llvm.vp.reduce.umax.v4i32(i32 0, <4 x i32> %a, <4 x i1> %even, i32 %three)
  %out9 = getelementptr i32, ptr addrspace(1) %out, i64 9
  store i32 %most, ptr addrspace(1) %out9, align 4
  %floats = call <4 x float> @llvm.vp.uitofp.v4f32.v4i32(<4 x i32> %a, <4 x i1> splat (i1 true), i32 4)
  %roots = call <4 x float> @llvm.vp.sqrt.v4f32(<4 x float> %floats, <4 x i1> splat (i1 true), i32 4)
  %large = call <4 x i1> @llvm.vp.fcmp.v4f32(<4 x float> %roots, <4 x float> splat (float 2.5), metadata !"ogt", <4 x i1> splat (i1 true), i32 4)
  %words = zext <4 x i1> %large to <4 x i32>
  %out10 = getelementptr i32, ptr addrspace(1) %out, i64 10
  store <4 x i32> %words, ptr addrspace(1) %out10, align 4
  ret void
}

declare <4 x i32> @llvm.vp.udiv.v4i32(<4 x i32>, <4 x i32>, <4 x i1>, i32)
declare void @llvm.vp.store.v4i32.p1(<4 x i32>, ptr addrspace(1), <4 x i1>, i32)
declare <4 x i32> @llvm.vp.load.v4i32.p1(ptr addrspace(1), <4 x i1>, i32)
declare <4 x i32> @llvm.vp.merge.v4i32(<4 x i1>, <4 x i32>, <4 x i32>, i32)
declare i32 @llvm.vp.reduce.add.v4i32(i32, <4 x i32>, <4 x i1>, i32)
declare i32 @llvm.vp.reduce.umax.v4i32(i32, <4 x i32>, <4 x i1>, i32)
declare <4 x float> @llvm.vp.uitofp.v4f32.v4i32(<4 x i32>, <4 x i1>, i32)
declare <4 x float> @llvm.vp.sqrt.v4f32(<4 x float>, <4 x i1>, i32)
declare <4 x i1> @llvm.vp.fcmp.v4f32(<4 x float>, <4 x float>, metadata, <4 x i1>, i32)
