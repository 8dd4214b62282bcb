; All arrays that are sized at launch are the same memory, also in a callee.
; FLAGS: --local-bytes 1024
; EXPECT: 0x3F800000
target triple = "spir64"

@floats = external addrspace(3) global [0 x float]
@words = external addrspace(3) global [0 x i32]

define internal spir_func void @fill(i32 %index) noinline {
  %member = getelementptr float, ptr addrspace(3) @floats, i32 %index
  store float 1.0, ptr addrspace(3) %member
  ret void
}

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %one = load i32, ptr addrspace(1) %in
  %index = add i32 %one, 254
  call spir_func void @fill(i32 %index)
  %word = load i32, ptr addrspace(3) getelementptr (i32, ptr addrspace(3) @words, i32 255)
  store i32 %word, ptr addrspace(1) %out
  ret void
}
