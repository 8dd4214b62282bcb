; Memory that is accessed lane by lane. The words are those of LLVM 23's x86 code.
; EXPECT: 13 1 19 4 16 22 0 3 6 1 4 0 0 10 13 7 5 7 5 7 5 0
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
  %spread = call <4 x i32> @llvm.masked.expandload.v4i32(ptr addrspace(1) align 4 %in, <4 x i1> %even, <4 x i32> %b)
  %out0 = getelementptr i32, ptr addrspace(1) %out, i64 0
  store <4 x i32> %spread, ptr addrspace(1) %out0, align 4
  %packed = getelementptr i32, ptr addrspace(1) %out, i64 4
  call void @llvm.masked.compressstore.v4i32(<4 x i32> %b, ptr addrspace(1) align 4 %packed, <4 x i1> %even)
  %bins = getelementptr i32, ptr addrspace(1) %out, i64 7
  %each = getelementptr i32, ptr addrspace(1) %bins, <4 x i32> %low
  call void @llvm.experimental.vector.histogram.add.v4p1.i32(<4 x ptr addrspace(1)> %each, i32 %three, <4 x i1> <i1 true, i1 true, i1 true, i1 false>)
  %stride = zext i32 %three to i64
  %matrix = call <4 x i32> @llvm.matrix.column.major.load.v4i32.i64(ptr addrspace(1) align 4 %in, i64 %stride, i1 false, i32 2, i32 2)
  %columns = getelementptr i32, ptr addrspace(1) %out, i64 9
  call void @llvm.matrix.column.major.store.v4i32.i64(<4 x i32> %matrix, ptr addrspace(1) align 4 %columns, i64 4, i1 false, i32 2, i32 2)
  %filled = getelementptr i32, ptr addrspace(1) %out, i64 15
  call void @llvm.experimental.memset.pattern.p1.i64.i64(ptr addrspace(1) align 4 %filled, i64 21474836487, i64 %stride, i1 false)
  ret void
}

declare <4 x i32> @llvm.masked.expandload.v4i32(ptr addrspace(1), <4 x i1>, <4 x i32>)
declare void @llvm.masked.compressstore.v4i32(<4 x i32>, ptr addrspace(1), <4 x i1>)
declare void @llvm.experimental.vector.histogram.add.v4p1.i32(<4 x ptr addrspace(1)>, i32, <4 x i1>)
declare <4 x i32> @llvm.matrix.column.major.load.v4i32.i64(ptr addrspace(1), i64, i1, i32, i32)
declare void @llvm.matrix.column.major.store.v4i32.i64(<4 x i32>, ptr addrspace(1), i64, i1, i32, i32)
declare void @llvm.experimental.memset.pattern.p1.i64.i64(ptr addrspace(1), i64, i64, i1)
