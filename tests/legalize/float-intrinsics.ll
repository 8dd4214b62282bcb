; Float intrinsics without an instruction of their own handle NaN, signed zero and overflow.
; EXPECT: 0 127 254 0xfffffffd 0xfffffffe 0xc0200000 0x80000000 1 0 0xc17a0000 0xc2200000 0xbf200000 2 0xbf000000 0xc0000000
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-G1"
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %four.at = getelementptr i32, ptr addrspace(1) %in, i64 1
  %four = load i32, ptr addrspace(1) %four.at, align 4
  %x = uitofp i32 %four to float
  %bits = or i32 %four, 2143289344
  %nan = bitcast i32 %bits to float
  %y = fmul float %x, -0.625
  %r0 = call i32 @llvm.fptosi.sat.i32.f32(float %nan)
  %out0 = getelementptr i32, ptr addrspace(1) %out, i64 0
  store i32 %r0, ptr addrspace(1) %out0, align 4
  %r1 = call i7 @llvm.fptoui.sat.i7.f32(float 1000.0)
  %w1 = zext i7 %r1 to i32
  %out1 = getelementptr i32, ptr addrspace(1) %out, i64 1
  store i32 %w1, ptr addrspace(1) %out1, align 4
  %r2 = call i8 @llvm.fptosi.sat.i8.f32(float %y)
  %w2 = zext i8 %r2 to i32
  %out2 = getelementptr i32, ptr addrspace(1) %out, i64 2
  store i32 %w2, ptr addrspace(1) %out2, align 4
  %r3 = call i32 @llvm.lround.i32.f32(float %y)
  %out3 = getelementptr i32, ptr addrspace(1) %out, i64 3
  store i32 %r3, ptr addrspace(1) %out3, align 4
  %r4 = call i32 @llvm.lrint.i32.f32(float %y)
  %out4 = getelementptr i32, ptr addrspace(1) %out, i64 4
  store i32 %r4, ptr addrspace(1) %out4, align 4
  %r5 = call float @llvm.maximumnum.f32(float %nan, float %y)
  %out5 = getelementptr i32, ptr addrspace(1) %out, i64 5
  store float %r5, ptr addrspace(1) %out5, align 4
  %r6 = call float @llvm.minimum.f32(float 0.0, float -0.0)
  %out6 = getelementptr i32, ptr addrspace(1) %out, i64 6
  store float %r6, ptr addrspace(1) %out6, align 4
  %r7 = call i1 @llvm.is.fpclass.f32(float %y, i32 8)
  %w7 = zext i1 %r7 to i32
  %out7 = getelementptr i32, ptr addrspace(1) %out, i64 7
  store i32 %w7, ptr addrspace(1) %out7, align 4
  %r8 = call i1 @llvm.is.fpclass.f32(float %nan, i32 1020)
  %w8 = zext i1 %r8 to i32
  %out8 = getelementptr i32, ptr addrspace(1) %out, i64 8
  store i32 %w8, ptr addrspace(1) %out8, align 4
  %r9 = call float @llvm.powi.f32.i32(float %y, i32 3)
  %out9 = getelementptr i32, ptr addrspace(1) %out, i64 9
  store float %r9, ptr addrspace(1) %out9, align 4
  %r10 = call float @llvm.ldexp.f32.i32(float %y, i32 %four)
  %out10 = getelementptr i32, ptr addrspace(1) %out, i64 10
  store float %r10, ptr addrspace(1) %out10, align 4
  %parts = call { float, i32 } @llvm.frexp.f32.i32(float %y)
  %out11 = getelementptr i32, ptr addrspace(1) %out, i64 11
  store { float, i32 } %parts, ptr addrspace(1) %out11, align 4
  %halves = call { float, float } @llvm.modf.f32(float %y)
  %out13 = getelementptr i32, ptr addrspace(1) %out, i64 13
  store { float, float } %halves, ptr addrspace(1) %out13, align 4
  ret void
}

declare i32 @llvm.fptosi.sat.i32.f32(float)
declare i7 @llvm.fptoui.sat.i7.f32(float)
declare i8 @llvm.fptosi.sat.i8.f32(float)
declare i32 @llvm.lround.i32.f32(float)
declare i32 @llvm.lrint.i32.f32(float)
declare float @llvm.maximumnum.f32(float, float)
declare float @llvm.minimum.f32(float, float)
declare i1 @llvm.is.fpclass.f32(float, i32)
declare float @llvm.powi.f32.i32(float, i32)
declare float @llvm.ldexp.f32.i32(float, i32)
declare { float, i32 } @llvm.frexp.f32.i32(float)
declare { float, float } @llvm.modf.f32(float)
