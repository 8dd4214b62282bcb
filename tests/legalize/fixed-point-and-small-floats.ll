; Gathered bits, fixed-point arithmetic and floats of one byte. The words are those of LLVM 23's x86 code.
; EXPECT: 0x1aa75 0x3ad420a1 0x5754a0d 0x29f27dde 0x80000000 0x7fffffff 0xffffffff 0xffffffad 0x31941 0x80000000 0x9cfbc1d8 0xff800000 0x43e00000 0xbbc00000 190 124 126 124 1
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
  %x = mul i32 %one, -1234567891
  %y = mul i32 %one, 987654321
  %small = mul i32 %one, -77777
  %r0 = call i32 @llvm.pext.i32(i32 %x, i32 %y)
  %out0 = getelementptr i32, ptr addrspace(1) %out, i64 0
  store i32 %r0, ptr addrspace(1) %out0, align 4
  %r1 = call i32 @llvm.pdep.i32(i32 %x, i32 %y)
  %out1 = getelementptr i32, ptr addrspace(1) %out, i64 1
  store i32 %r1, ptr addrspace(1) %out1, align 4
  %r2 = call i32 @llvm.smul.fix.i32(i32 %x, i32 %small, i32 20)
  %out2 = getelementptr i32, ptr addrspace(1) %out, i64 2
  store i32 %r2, ptr addrspace(1) %out2, align 4
  %r3 = call i32 @llvm.umul.fix.i32(i32 %x, i32 %y, i32 32)
  %out3 = getelementptr i32, ptr addrspace(1) %out, i64 3
  store i32 %r3, ptr addrspace(1) %out3, align 4
  %r4 = call i32 @llvm.smul.fix.sat.i32(i32 %x, i32 %y, i32 8)
  %out4 = getelementptr i32, ptr addrspace(1) %out, i64 4
  store i32 %r4, ptr addrspace(1) %out4, align 4
  %r5 = call i32 @llvm.smul.fix.sat.i32(i32 %x, i32 %small, i32 8)
  %out5 = getelementptr i32, ptr addrspace(1) %out, i64 5
  store i32 %r5, ptr addrspace(1) %out5, align 4
  %r6 = call i32 @llvm.umul.fix.sat.i32(i32 %x, i32 %y, i32 8)
  %out6 = getelementptr i32, ptr addrspace(1) %out, i64 6
  store i32 %r6, ptr addrspace(1) %out6, align 4
  %r7 = call i32 @llvm.sdiv.fix.i32(i32 %small, i32 %y, i32 20)
  %out7 = getelementptr i32, ptr addrspace(1) %out, i64 7
  store i32 %r7, ptr addrspace(1) %out7, align 4
  %r8 = call i32 @llvm.udiv.fix.i32(i32 %x, i32 %y, i32 16)
  %out8 = getelementptr i32, ptr addrspace(1) %out, i64 8
  store i32 %r8, ptr addrspace(1) %out8, align 4
  %r9 = call i32 @llvm.sdiv.fix.sat.i32(i32 %x, i32 %three, i32 16)
  %out9 = getelementptr i32, ptr addrspace(1) %out, i64 9
  store i32 %r9, ptr addrspace(1) %out9, align 4
  %r10 = call i32 @llvm.udiv.fix.sat.i32(i32 %y, i32 %three, i32 3)
  %out10 = getelementptr i32, ptr addrspace(1) %out, i64 10
  store i32 %r10, ptr addrspace(1) %out10, align 4
  %word0 = mul i32 %one, 252
  %code0 = trunc i32 %word0 to i8
  %value0 = call float @llvm.convert.from.arbitrary.fp.f32.i8(i8 %code0, metadata !"Float8E5M2")
  %out11 = getelementptr i32, ptr addrspace(1) %out, i64 11
  store float %value0, ptr addrspace(1) %out11, align 4
  %word1 = mul i32 %one, 126
  %code1 = trunc i32 %word1 to i8
  %value1 = call float @llvm.convert.from.arbitrary.fp.f32.i8(i8 %code1, metadata !"Float8E4M3FN")
  %out12 = getelementptr i32, ptr addrspace(1) %out, i64 12
  store float %value1, ptr addrspace(1) %out12, align 4
  %word2 = mul i32 %one, 131
  %code2 = trunc i32 %word2 to i8
  %value2 = call float @llvm.convert.from.arbitrary.fp.f32.i8(i8 %code2, metadata !"Float8E4M3FN")
  %out13 = getelementptr i32, ptr addrspace(1) %out, i64 13
  store float %value2, ptr addrspace(1) %out13, align 4
  %unit = uitofp i32 %one to float
  %x0 = fmul float %unit, -1.375
  %byte0 = call i8 @llvm.convert.to.arbitrary.fp.i8.f32(float %x0, metadata !"Float8E5M2", metadata !"round.tonearest", i1 false)
  %wide0 = zext i8 %byte0 to i32
  %out14 = getelementptr i32, ptr addrspace(1) %out, i64 14
  store i32 %wide0, ptr addrspace(1) %out14, align 4
  %x1 = fmul float %unit, 1.0e6
  %byte1 = call i8 @llvm.convert.to.arbitrary.fp.i8.f32(float %x1, metadata !"Float8E5M2", metadata !"round.tonearest", i1 false)
  %wide1 = zext i8 %byte1 to i32
  %out15 = getelementptr i32, ptr addrspace(1) %out, i64 15
  store i32 %wide1, ptr addrspace(1) %out15, align 4
  %x2 = fmul float %unit, 1.0e6
  %byte2 = call i8 @llvm.convert.to.arbitrary.fp.i8.f32(float %x2, metadata !"Float8E4M3FN", metadata !"round.tonearest", i1 true)
  %wide2 = zext i8 %byte2 to i32
  %out16 = getelementptr i32, ptr addrspace(1) %out, i64 16
  store i32 %wide2, ptr addrspace(1) %out16, align 4
  %x3 = fmul float %unit, 0x7FF0000000000000
  %byte3 = call i8 @llvm.convert.to.arbitrary.fp.i8.f32(float %x3, metadata !"Float8E5M2", metadata !"round.tonearest", i1 true)
  %wide3 = zext i8 %byte3 to i32
  %out17 = getelementptr i32, ptr addrspace(1) %out, i64 17
  store i32 %wide3, ptr addrspace(1) %out17, align 4
  %x4 = fmul float %unit, 0.0009765625
  %byte4 = call i8 @llvm.convert.to.arbitrary.fp.i8.f32(float %x4, metadata !"Float8E4M3FN", metadata !"round.upward", i1 false)
  %wide4 = zext i8 %byte4 to i32
  %out18 = getelementptr i32, ptr addrspace(1) %out, i64 18
  store i32 %wide4, ptr addrspace(1) %out18, align 4
  ret void
}

declare i32 @llvm.pext.i32(i32, i32)
declare i32 @llvm.pdep.i32(i32, i32)
declare i32 @llvm.smul.fix.i32(i32, i32, i32)
declare i32 @llvm.umul.fix.i32(i32, i32, i32)
declare i32 @llvm.smul.fix.sat.i32(i32, i32, i32)
declare i32 @llvm.umul.fix.sat.i32(i32, i32, i32)
declare i32 @llvm.sdiv.fix.i32(i32, i32, i32)
declare i32 @llvm.udiv.fix.i32(i32, i32, i32)
declare i32 @llvm.sdiv.fix.sat.i32(i32, i32, i32)
declare i32 @llvm.udiv.fix.sat.i32(i32, i32, i32)
declare float @llvm.convert.from.arbitrary.fp.f32.i8(i8, metadata)
declare i8 @llvm.convert.to.arbitrary.fp.i8.f32(float, metadata, metadata, i1)
