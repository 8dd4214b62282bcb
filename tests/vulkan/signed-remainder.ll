; A signed remainder does without `OpSRem`, which Vulkan leaves undefined for negative operands, and `frem` is exact.
; TARGETS: vulkan
; EXPECT: -2 1 2.0f
; CHECK-NOT: OpSRem
; CHECK-NOT: OpFRem
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %pair = load <2 x i32>, ptr addrspace(1) %in
  %signed = mul <2 x i32> %pair, <i32 -9, i32 2>
  %rest = srem <2 x i32> %signed, <i32 7, i32 -7>
  store <2 x i32> %rest, ptr addrspace(1) %out
  %one = extractelement <2 x i32> %pair, i32 0
  %real = uitofp i32 %one to float
  ; 2^100 is 2 more than a multiple of 7.
  %huge = fmul float %real, 0x4630000000000000
  %exact = frem float %huge, 7.0
  %third = getelementptr i32, ptr addrspace(1) %out, i32 2
  store float %exact, ptr addrspace(1) %third
  ret void
}
