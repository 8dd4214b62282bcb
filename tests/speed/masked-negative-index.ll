; A negative index whose top bits are masked off still steps back, so the constant after it cannot be divided apart.
; TARGETS: vulkan dxil
; EXPECT: 13 16 19 22
target triple = "spir64"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %one = load i32, ptr addrspace(1) %in
  %back = sub i32 3, %one
  %row = shl i32 %back, 1
  %negative = sub i32 0, %row
  %wide = sext i32 %negative to i64
  %masked = and i64 %wide, 4611686018427387903
  %before = getelementptr i32, ptr addrspace(1) %in, i64 %masked
  %inside = getelementptr i8, ptr addrspace(1) %before, i64 32
  %lanes = load <4 x i32>, ptr addrspace(1) %inside, align 16
  store <4 x i32> %lanes, ptr addrspace(1) %out
  ret void
}
