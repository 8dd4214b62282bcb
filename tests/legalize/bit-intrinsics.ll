; Bit counts, reversals and funnel shifts are exact at odd and at very wide widths.
; EXPECT: 20 0x500000 11263 0x3d000000 488 9 0 0 0 2 0 0 0 0xd000000 0xa000000 0x7000000 0x4000000
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-G1"
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %a.at = getelementptr i32, ptr addrspace(1) %in, i64 3
  %a = load i24, ptr addrspace(1) %a.at, align 4
  %b.at = getelementptr i32, ptr addrspace(1) %in, i64 20
  %b = load i32, ptr addrspace(1) %b.at, align 4
  %c.at = getelementptr i32, ptr addrspace(1) %in, i64 1
  %c = load i128, ptr addrspace(1) %c.at, align 4
  %r0 = call i24 @llvm.ctlz.i24(i24 %a, i1 false)
  %w0 = zext i24 %r0 to i32
  %out0 = getelementptr i32, ptr addrspace(1) %out, i64 0
  store i32 %w0, ptr addrspace(1) %out0, align 4
  %r1 = call i24 @llvm.bitreverse.i24(i24 %a)
  %w1 = zext i24 %r1 to i32
  %out1 = getelementptr i32, ptr addrspace(1) %out, i64 1
  store i32 %w1, ptr addrspace(1) %out1, align 4
  %r2 = call i24 @llvm.fshl.i24(i24 %a, i24 -1, i24 %a)
  %w2 = zext i24 %r2 to i32
  %out2 = getelementptr i32, ptr addrspace(1) %out, i64 2
  store i32 %w2, ptr addrspace(1) %out2, align 4
  %r3 = call i32 @llvm.bswap.i32(i32 %b)
  %out3 = getelementptr i32, ptr addrspace(1) %out, i64 3
  store i32 %r3, ptr addrspace(1) %out3, align 4
  %r4 = call i32 @llvm.fshr.i32(i32 %b, i32 1, i32 %b)
  %out4 = getelementptr i32, ptr addrspace(1) %out, i64 4
  store i32 %r4, ptr addrspace(1) %out4, align 4
  %r5 = call i128 @llvm.ctpop.i128(i128 %c)
  %out5 = getelementptr i32, ptr addrspace(1) %out, i64 5
  store i128 %r5, ptr addrspace(1) %out5, align 4
  %r6 = call i128 @llvm.cttz.i128(i128 %c, i1 false)
  %out9 = getelementptr i32, ptr addrspace(1) %out, i64 9
  store i128 %r6, ptr addrspace(1) %out9, align 4
  %r7 = call i128 @llvm.bswap.i128(i128 %c)
  %out13 = getelementptr i32, ptr addrspace(1) %out, i64 13
  store i128 %r7, ptr addrspace(1) %out13, align 4
  ret void
}

declare i24 @llvm.ctlz.i24(i24, i1)
declare i24 @llvm.bitreverse.i24(i24)
declare i24 @llvm.fshl.i24(i24, i24, i24)
declare i32 @llvm.bswap.i32(i32)
declare i32 @llvm.fshr.i32(i32, i32, i32)
declare i128 @llvm.ctpop.i128(i128)
declare i128 @llvm.cttz.i128(i128, i1)
declare i128 @llvm.bswap.i128(i128)
