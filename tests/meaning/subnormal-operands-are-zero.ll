; The first input is the least subnormal, as bits. A comparison and a product take it for zero, and `fneg` does not.
; EXPECT: 1 0x80000000 0x80000001
target triple = "spir64"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) "denormal-fp-math-f32"="preserve-sign,preserve-sign" {
  %least = load float, ptr addrspace(1) %in
  %is.zero = fcmp oeq float %least, 0.0
  %one = zext i1 %is.zero to i32
  store i32 %one, ptr addrspace(1) %out
  %negative = fneg float %least
  %product = fmul float %negative, 0x4630000000000000
  %second = getelementptr float, ptr addrspace(1) %out, i32 1
  store float %product, ptr addrspace(1) %second
  %bits = bitcast float %negative to i32
  %third = getelementptr i32, ptr addrspace(1) %out, i32 2
  store i32 %bits, ptr addrspace(1) %third
  ret void
}
