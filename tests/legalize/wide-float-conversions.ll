; A 128-bit integer rounds to a float once, by all of its bits, and converts back exactly.
; EXPECT: 0x71800001 0xf1800001 0 0 0xffffe000 0xffffffef
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-G1"
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %one.at = getelementptr i32, ptr addrspace(1) %in, i64 0
  %one = load i32, ptr addrspace(1) %one.at, align 4
  %low = zext i32 %one to i128
  %tie = or i128 %low, 1267650675786093127411026624512
  %up = uitofp i128 %tie to float
  %out0 = getelementptr i32, ptr addrspace(1) %out, i64 0
  store float %up, ptr addrspace(1) %out0, align 4
  %negative = sub i128 0, %tie
  %down = sitofp i128 %negative to float
  %out1 = getelementptr i32, ptr addrspace(1) %out, i64 1
  store float %down, ptr addrspace(1) %out1, align 4
  %back = fptosi float %down to i128
  %out2 = getelementptr i32, ptr addrspace(1) %out, i64 2
  store i128 %back, ptr addrspace(1) %out2, align 4
  ret void
}
