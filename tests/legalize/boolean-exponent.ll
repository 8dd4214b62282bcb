; As an exponent, `true` is -1. The input is 4.
; EXPECT: 0x40000000 0x3e800000
target triple = "spir64"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %four.at = getelementptr i32, ptr addrspace(1) %in, i64 1
  %four = load i32, ptr addrspace(1) %four.at
  %x = uitofp i32 %four to float
  %exponent = icmp ne i32 %four, 0
  %halved = call float @llvm.ldexp.f32.i1(float %x, i1 %exponent)
  store float %halved, ptr addrspace(1) %out
  %inverse = call float @llvm.powi.f32.i1(float %x, i1 %exponent)
  %second = getelementptr i32, ptr addrspace(1) %out, i64 1
  store float %inverse, ptr addrspace(1) %second
  ret void
}

declare float @llvm.ldexp.f32.i1(float, i1)
declare float @llvm.powi.f32.i1(float, i1)
