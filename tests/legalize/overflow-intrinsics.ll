; Saturating and checked arithmetic sees overflow at the operands' own width.
; EXPECT: 127 64 127 0x7fffffff 0xffffffff 256 608 1
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-G1"
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %a.at = getelementptr i32, ptr addrspace(1) %in, i64 40
  %a = load i32, ptr addrspace(1) %a.at, align 4
  %b = trunc i32 %a to i8
  %c = trunc i32 %a to i7
  %d.at = getelementptr i32, ptr addrspace(1) %in, i64 5
  %d = load i64, ptr addrspace(1) %d.at, align 4
  %r0 = call i8 @llvm.sadd.sat.i8(i8 %b, i8 %b)
  %w0 = zext i8 %r0 to i32
  %out0 = getelementptr i32, ptr addrspace(1) %out, i64 0
  store i32 %w0, ptr addrspace(1) %out0, align 4
  %r1 = call i7 @llvm.ssub.sat.i7(i7 %c, i7 60)
  %w1 = zext i7 %r1 to i32
  %out1 = getelementptr i32, ptr addrspace(1) %out, i64 1
  store i32 %w1, ptr addrspace(1) %out1, align 4
  %r2 = call i7 @llvm.uadd.sat.i7(i7 %c, i7 9)
  %w2 = zext i7 %r2 to i32
  %out2 = getelementptr i32, ptr addrspace(1) %out, i64 2
  store i32 %w2, ptr addrspace(1) %out2, align 4
  %r3 = call i32 @llvm.sshl.sat.i32(i32 %a, i32 25)
  %out3 = getelementptr i32, ptr addrspace(1) %out, i64 3
  store i32 %r3, ptr addrspace(1) %out3, align 4
  %r4 = call i32 @llvm.scmp.i32.i7(i7 %c, i7 1)
  %out4 = getelementptr i32, ptr addrspace(1) %out, i64 4
  store i32 %r4, ptr addrspace(1) %out4, align 4
  %pair = call { i64, i1 } @llvm.smul.with.overflow.i64(i64 %d, i64 %d)
  %product = extractvalue { i64, i1 } %pair, 0
  %overflows = extractvalue { i64, i1 } %pair, 1
  %flag = zext i1 %overflows to i32
  %out5 = getelementptr i32, ptr addrspace(1) %out, i64 5
  store i64 %product, ptr addrspace(1) %out5, align 4
  %out7 = getelementptr i32, ptr addrspace(1) %out, i64 7
  store i32 %flag, ptr addrspace(1) %out7, align 4
  ret void
}

declare i8 @llvm.sadd.sat.i8(i8, i8)
declare i7 @llvm.ssub.sat.i7(i7, i7)
declare i7 @llvm.uadd.sat.i7(i7, i7)
declare i32 @llvm.sshl.sat.i32(i32, i32)
declare i32 @llvm.scmp.i32.i7(i7, i7)
declare { i64, i1 } @llvm.smul.with.overflow.i64(i64, i64)
