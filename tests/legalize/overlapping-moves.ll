; A memmove of run-time length is right in both directions, and a memset stops at its last byte.
; EXPECT: 1 1 4 7 10 16 19 22 31 34 37 40 37 40 43 46 0xabababab 0xabababab 0xabababab 171 61 64 67 70
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-G1"
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %length.at = getelementptr i32, ptr addrspace(1) %in, i64 4
  %length = load i32, ptr addrspace(1) %length.at, align 4
  call void @llvm.memcpy.p1.p1.i32(ptr addrspace(1) align 4 %out, ptr addrspace(1) align 4 %in, i32 96, i1 false)
  %second = getelementptr i32, ptr addrspace(1) %out, i64 1
  call void @llvm.memmove.p1.p1.i32(ptr addrspace(1) align 4 %second, ptr addrspace(1) align 4 %out, i32 %length, i1 false)
  %low = getelementptr i32, ptr addrspace(1) %out, i64 8
  %high = getelementptr i32, ptr addrspace(1) %out, i64 10
  call void @llvm.memmove.p1.p1.i32(ptr addrspace(1) align 4 %low, ptr addrspace(1) align 4 %high, i32 %length, i1 false)
  %rest = getelementptr i32, ptr addrspace(1) %out, i64 16
  call void @llvm.memset.p1.i32(ptr addrspace(1) align 4 %rest, i8 171, i32 %length, i1 false)
  call void @llvm.memcpy.p1.p1.i32(ptr addrspace(1) %rest, ptr addrspace(1) %in, i32 0, i1 false)
  ret void
}

declare void @llvm.memcpy.p1.p1.i32(ptr addrspace(1), ptr addrspace(1), i32, i1)
declare void @llvm.memmove.p1.p1.i32(ptr addrspace(1), ptr addrspace(1), i32, i1)
declare void @llvm.memset.p1.i32(ptr addrspace(1), i8, i32, i1)
