; Only a kernel whose operations all have `contract` may fuse them. Here the product and the sum round
; apart to 0, where a fused one would leave 2^-24. Fast-math flags and alignment carry over.
; TARGETS: opencl
; CHECK: OpEntryPoint Kernel %* "test"
; CHECK: OpExecutionMode %* ContractionOff
; CHECK-NOT: ContractionOff
; CHECK: FPFastMathMode NotNaN|NSZ
; CHECK: OpStore %* Aligned 16
; EXPECT: 0 1
target triple = "spir64"

define spir_func float @residue(float %x) {
  %square = fmul float %x, %x
  %rest = fadd float %square, 0xBFF0020000000000
  ret float %rest
}

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %one = load i32, ptr addrspace(1) %in
  %bits = mul i32 %one, u0x3F800800
  %x = bitcast i32 %bits to float
  %rest = call spir_func float @residue(float %x)
  store float %rest, ptr addrspace(1) %out
  %second = getelementptr i32, ptr addrspace(1) %out, i64 1
  store i32 %one, ptr addrspace(1) %second
  ret void
}

define spir_kernel void @free(ptr addrspace(1) %out, float %x) {
  %square = fmul nnan nsz contract float %x, %x
  store float %square, ptr addrspace(1) %out, align 16
  ret void
}
