; A device needs no bfloat: it is kept as 16 bits, in structs, tables and vectors too.
; EXPECT: 260.0f 0x80000000 8.0f 1 0x4382
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-G1"
target triple = "spir64-unknown-unknown"

%pair = type { i8, [2 x bfloat] }

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %slot = alloca %pair
  %one = load i32, ptr addrspace(1) %in, align 4
  %odd = add i32 %one, 256
  %x = uitofp i32 %odd to bfloat
  %entry = getelementptr [2 x bfloat], ptr addrspace(2) @table, i32 0, i32 %one
  %y = load bfloat, ptr addrspace(2) %entry
  %field = getelementptr %pair, ptr %slot, i32 0, i32 1, i32 %one
  store bfloat %y, ptr %field
  %again = load bfloat, ptr %field
  %sum = fadd bfloat %x, %again
  %sum.wide = fpext bfloat %sum to float
  %out0 = getelementptr i32, ptr addrspace(1) %out, i64 0
  store float %sum.wide, ptr addrspace(1) %out0, align 4
  %fused = call bfloat @llvm.fma.bf16(bfloat %y, bfloat %y, bfloat -9.0)
  %power = call bfloat @llvm.pow.bf16(bfloat -2.0, bfloat %y)
  %first = insertelement <2 x bfloat> poison, bfloat %fused, i32 0
  %both = insertelement <2 x bfloat> %first, bfloat %power, i32 1
  %least = call <2 x bfloat> @llvm.minnum.v2bf16(<2 x bfloat> %both, <2 x bfloat> <bfloat 1.0, bfloat 0xR7FC0>)
  %negated = fneg <2 x bfloat> %least
  %negated.wide = fpext <2 x bfloat> %negated to <2 x float>
  %out1 = getelementptr i32, ptr addrspace(1) %out, i64 1
  store <2 x float> %negated.wide, ptr addrspace(1) %out1, align 4
  %rest = fdiv bfloat %again, %y
  %is_one = fcmp oeq bfloat %rest, 1.0
  %word = zext i1 %is_one to i32
  %out3 = getelementptr i32, ptr addrspace(1) %out, i64 3
  store i32 %word, ptr addrspace(1) %out3, align 4
  %bits = call spir_func i16 @_Z32intel_convert_bfloat16_as_ushortf(float %sum.wide)
  %bits.word = zext i16 %bits to i32
  %out4 = getelementptr i32, ptr addrspace(1) %out, i64 4
  store i32 %bits.word, ptr addrspace(1) %out4, align 4
  ret void
}

declare bfloat @llvm.fma.bf16(bfloat, bfloat, bfloat)
declare bfloat @llvm.pow.bf16(bfloat, bfloat)
declare <2 x bfloat> @llvm.minnum.v2bf16(<2 x bfloat>, <2 x bfloat>)
declare i16 @_Z32intel_convert_bfloat16_as_ushortf(float)

@table = addrspace(2) constant [2 x bfloat] [bfloat 1.5, bfloat 3.0]
