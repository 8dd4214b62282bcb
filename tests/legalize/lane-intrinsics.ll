; What vectorisers use to number, search and rearrange lanes.
; EXPECT: 0 1 2 3 10 13 16 19 4 7 10 13 13 4 1 19 10 3 4 10 19 22 1 4 22 1 1 0 0 0 0 0 1 120 0 5 0 2 1 1 1 0 3 1 1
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
  %steps = call <4 x i32> @llvm.stepvector.v4i32()
  %out0 = getelementptr i32, ptr addrspace(1) %out, i64 0
  store <4 x i32> %steps, ptr addrspace(1) %out0, align 4
  %left = call <4 x i32> @llvm.vector.splice.left.v4i32(<4 x i32> %a, <4 x i32> %b, i32 %three)
  %out4 = getelementptr i32, ptr addrspace(1) %out, i64 4
  store <4 x i32> %left, ptr addrspace(1) %out4, align 4
  %right = call <4 x i32> @llvm.vector.splice.right.v4i32(<4 x i32> %a, <4 x i32> %b, i32 3)
  %out8 = getelementptr i32, ptr addrspace(1) %out, i64 8
  store <4 x i32> %right, ptr addrspace(1) %out8, align 4
  %woven = call <12 x i32> @llvm.vector.interleave3.v12i32(<4 x i32> %a, <4 x i32> %b, <4 x i32> %steps)
  %strands = call { <6 x i32>, <6 x i32> } @llvm.vector.deinterleave2.v12i32(<12 x i32> %woven)
  %odd = extractvalue { <6 x i32>, <6 x i32> } %strands, 1
  %out12 = getelementptr i32, ptr addrspace(1) %out, i64 12
  store <6 x i32> %odd, ptr addrspace(1) %out12, align 4
  %packed = call <4 x i32> @llvm.experimental.vector.compress.v4i32(<4 x i32> %a, <4 x i1> %even, <4 x i32> %b)
  %out18 = getelementptr i32, ptr addrspace(1) %out, i64 18
  store <4 x i32> %packed, ptr addrspace(1) %out18, align 4
  %first = call i32 @llvm.experimental.cttz.elts.i32.v4i1(<4 x i1> %even, i1 false)
  %out22 = getelementptr i32, ptr addrspace(1) %out, i64 22
  store i32 %first, ptr addrspace(1) %out22, align 4
  %nothing = icmp eq <4 x i32> %a, zeroinitializer
  %none = call i32 @llvm.experimental.cttz.elts.i32.v4i1(<4 x i1> %nothing, i1 false)
  %out23 = getelementptr i32, ptr addrspace(1) %out, i64 23
  store i32 %none, ptr addrspace(1) %out23, align 4
  %last = call i32 @llvm.experimental.vector.extract.last.active.v4i32(<4 x i32> %b, <4 x i1> %even, i32 99)
  %out24 = getelementptr i32, ptr addrspace(1) %out, i64 24
  store i32 %last, ptr addrspace(1) %out24, align 4
  %base = sub i32 -2, %one
  %active = call <4 x i1> @llvm.get.active.lane.mask.v4i1.i32(i32 %base, i32 -1)
  %active.words = zext <4 x i1> %active to <4 x i32>
  %out25 = getelementptr i32, ptr addrspace(1) %out, i64 25
  store <4 x i32> %active.words, ptr addrspace(1) %out25, align 4
  %found = call <4 x i1> @llvm.experimental.vector.match.v4i32.v2i32(<4 x i32> %a, <2 x i32> <i32 7, i32 10>, <4 x i1> %even)
  %found.words = zext <4 x i1> %found to <4 x i32>
  %out29 = getelementptr i32, ptr addrspace(1) %out, i64 29
  store <4 x i32> %found.words, ptr addrspace(1) %out29, align 4
  %partial = call <4 x i32> @llvm.vector.partial.reduce.add.v4i32.v12i32(<4 x i32> %a, <12 x i32> %woven)
  %total = call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> %partial)
  %out33 = getelementptr i32, ptr addrspace(1) %out, i64 33
  store i32 %total, ptr addrspace(1) %out33, align 4
  %divisors = sub <4 x i32> %a, splat (i32 1)
  %quotients = call <4 x i32> @llvm.masked.udiv.v4i32(<4 x i32> %b, <4 x i32> %divisors, <4 x i1> %even)
  %defined = select <4 x i1> %even, <4 x i32> %quotients, <4 x i32> zeroinitializer
  %out34 = getelementptr i32, ptr addrspace(1) %out, i64 34
  store <4 x i32> %defined, ptr addrspace(1) %out34, align 4
  %far = zext i32 %one to i64
  %near = add i64 %far, 12
  %safe = call <4 x i1> @llvm.loop.dependence.war.mask.v4i1.i64(i64 %far, i64 %near, i64 4)
  %safe.words = zext <4 x i1> %safe to <4 x i32>
  %out38 = getelementptr i32, ptr addrspace(1) %out, i64 38
  store <4 x i32> %safe.words, ptr addrspace(1) %out38, align 4
  %length = call i32 @llvm.experimental.get.vector.length.i32(i32 %three, i32 4, i1 false)
  %out42 = getelementptr i32, ptr addrspace(1) %out, i64 42
  store i32 %length, ptr addrspace(1) %out42, align 4
  %mode = call i32 @llvm.get.rounding()
  %out43 = getelementptr i32, ptr addrspace(1) %out, i64 43
  store i32 %mode, ptr addrspace(1) %out43, align 4
  %allowed = call i1 @llvm.allow.ubsan.check(i8 3)
  %allowed.word = zext i1 %allowed to i32
  %out44 = getelementptr i32, ptr addrspace(1) %out, i64 44
  store i32 %allowed.word, ptr addrspace(1) %out44, align 4
  ret void
}

declare <4 x i32> @llvm.stepvector.v4i32()
declare <4 x i32> @llvm.vector.splice.left.v4i32(<4 x i32>, <4 x i32>, i32)
declare <4 x i32> @llvm.vector.splice.right.v4i32(<4 x i32>, <4 x i32>, i32)
declare <12 x i32> @llvm.vector.interleave3.v12i32(<4 x i32>, <4 x i32>, <4 x i32>)
declare { <6 x i32>, <6 x i32> } @llvm.vector.deinterleave2.v12i32(<12 x i32>)
declare <4 x i32> @llvm.experimental.vector.compress.v4i32(<4 x i32>, <4 x i1>, <4 x i32>)
declare i32 @llvm.experimental.cttz.elts.i32.v4i1(<4 x i1>, i1)
declare i32 @llvm.experimental.vector.extract.last.active.v4i32(<4 x i32>, <4 x i1>, i32)
declare <4 x i1> @llvm.get.active.lane.mask.v4i1.i32(i32, i32)
declare <4 x i1> @llvm.experimental.vector.match.v4i32.v2i32(<4 x i32>, <2 x i32>, <4 x i1>)
declare <4 x i32> @llvm.vector.partial.reduce.add.v4i32.v12i32(<4 x i32>, <12 x i32>)
declare i32 @llvm.vector.reduce.add.v4i32(<4 x i32>)
declare <4 x i32> @llvm.masked.udiv.v4i32(<4 x i32>, <4 x i32>, <4 x i1>)
declare <4 x i1> @llvm.loop.dependence.war.mask.v4i1.i64(i64, i64, i64)
declare i32 @llvm.experimental.get.vector.length.i32(i32, i32, i1)
declare i32 @llvm.get.rounding()
declare i1 @llvm.allow.ubsan.check(i8)
