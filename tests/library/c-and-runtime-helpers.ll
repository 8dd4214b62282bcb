; The C library's math and compiler-rt's helpers need no library. The words are those that the real ones give.
; EXPECT: 0xc0200000 0xfffffff9 0xffffffff 0xbf000000 0xc0c00000 0 0xbfea0000 3 0xc2500000 0xc3895000 0xc3894000 0x5d6c5693 0x2fd05fb9 0 0 0xe3cebe78 0x8dc3a5f5 0 0 1 0x5e3f417f
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-G1"
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %whole.slot = alloca float
  %exponent.slot = alloca i32
  %rest.slot = alloca i128
  %one = load i32, ptr addrspace(1) %in, align 4
  %unit = uitofp i32 %one to float
  %x = fmul float %unit, -6.5
  %remainder = call float @fmodf(float %x, float 4.0)
  %out0 = getelementptr i32, ptr addrspace(1) %out, i64 0
  store float %remainder, ptr addrspace(1) %out0, align 4
  %nearest = call i64 @lroundf(float %x)
  %out1 = getelementptr i32, ptr addrspace(1) %out, i64 1
  store i64 %nearest, ptr addrspace(1) %out1, align 4
  %fraction = call float @modff(float %x, ptr %whole.slot)
  %whole = load float, ptr %whole.slot
  %out3 = getelementptr i32, ptr addrspace(1) %out, i64 3
  store float %fraction, ptr addrspace(1) %out3, align 4
  %out4 = getelementptr i32, ptr addrspace(1) %out, i64 4
  store float %whole, ptr addrspace(1) %out4, align 4
  %wide = call double @__extendsfdf2(float %x)
  %mantissa = call double @frexp(double %wide, ptr %exponent.slot)
  %exponent = load i32, ptr %exponent.slot
  %out5 = getelementptr i32, ptr addrspace(1) %out, i64 5
  store double %mantissa, ptr addrspace(1) %out5, align 4
  %out7 = getelementptr i32, ptr addrspace(1) %out, i64 7
  store i32 %exponent, ptr addrspace(1) %out7, align 4
  %scaled = call float @scalbnf(float %x, i32 %exponent)
  %out8 = getelementptr i32, ptr addrspace(1) %out, i64 8
  store float %scaled, ptr addrspace(1) %out8, align 4
  ; A power need not be exact, so it is rounded to eighths.
  %power = call float @__powisf2(float %x, i32 %exponent)
  %eighths = fmul float %power, 8.0
  %count = call float @rintf(float %eighths)
  %cube = fmul float %count, 0.125
  %out9 = getelementptr i32, ptr addrspace(1) %out, i64 9
  store float %cube, ptr addrspace(1) %out9, align 4
  %half = call half @__truncsfhf2(float %cube)
  %back = call float @__extendhfsf2(half %half)
  %out10 = getelementptr i32, ptr addrspace(1) %out, i64 10
  store float %back, ptr addrspace(1) %out10, align 4
  %long = call i128 @__fixdfti(double %wide)
  %product = call i128 @__multi3(i128 %long, i128 123456789012345678901234567)
  %quotient = call i128 @__udivmodti4(i128 %product, i128 98765432109876543210, ptr %rest.slot)
  %rest = load i128, ptr %rest.slot
  %out11 = getelementptr i32, ptr addrspace(1) %out, i64 11
  store i128 %quotient, ptr addrspace(1) %out11, align 4
  %out15 = getelementptr i32, ptr addrspace(1) %out, i64 15
  store i128 %rest, ptr addrspace(1) %out15, align 4
  %shifted = call i128 @__ashrti3(i128 %product, i32 %exponent)
  %zeros = call i32 @__ctzti2(i128 %shifted)
  %out19 = getelementptr i32, ptr addrspace(1) %out, i64 19
  store i32 %zeros, ptr addrspace(1) %out19, align 4
  %rounded = call float @__floatuntisf(i128 %quotient)
  %out20 = getelementptr i32, ptr addrspace(1) %out, i64 20
  store float %rounded, ptr addrspace(1) %out20, align 4
  ret void
}

declare float @fmodf(float, float)
declare float @rintf(float)
declare i64 @lroundf(float)
declare float @modff(float, ptr)
declare double @__extendsfdf2(float)
declare double @frexp(double, ptr)
declare float @scalbnf(float, i32)
declare float @__powisf2(float, i32)
declare half @__truncsfhf2(float)
declare float @__extendhfsf2(half)
declare i128 @__fixdfti(double)
declare i128 @__multi3(i128, i128)
declare i128 @__udivmodti4(i128, i128, ptr)
declare i128 @__ashrti3(i128, i32)
declare i32 @__ctzti2(i128)
declare float @__floatuntisf(i128)
