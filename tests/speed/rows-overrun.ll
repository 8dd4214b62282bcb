; LLVM lets an index run past its dimension, either way. The array becomes one row, so that takes no division.
; EXPECT: 12 21 1 22
; CHECK-NOT: OpUDiv
; CHECK-NOT: OpUMod
; TARGETS: vulkan dxil
target triple = "spir64"

@grid = internal addrspace(2) constant [3 x [3 x i32]]
  [[3 x i32] [i32 0, i32 1, i32 2], [3 x i32] [i32 10, i32 11, i32 12], [3 x i32] [i32 20, i32 21, i32 22]]

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %one = load i32, ptr addrspace(1) %in
  %four = shl i32 %one, 2
  %back = sub i32 %one, 3
  %p0 = getelementptr [3 x i32], ptr addrspace(2) @grid, i32 %one, i32 2
  %p1 = getelementptr [3 x i32], ptr addrspace(2) @grid, i32 %one, i32 %four
  %p2 = getelementptr [3 x i32], ptr addrspace(2) @grid, i32 %one, i32 %back
  ; This product wraps to 4, and must not be taken for an index of 2^30 + 1.
  %huge = add i32 %one, 1073741824
  %bytes = shl i32 %huge, 2
  %p3 = getelementptr i8, ptr addrspace(2) %p1, i32 %bytes
  %v0 = load i32, ptr addrspace(2) %p0
  %v1 = load i32, ptr addrspace(2) %p1
  %v2 = load i32, ptr addrspace(2) %p2
  %v3 = load i32, ptr addrspace(2) %p3
  %a = insertelement <4 x i32> poison, i32 %v0, i32 0
  %b = insertelement <4 x i32> %a, i32 %v1, i32 1
  %c = insertelement <4 x i32> %b, i32 %v2, i32 2
  %d = insertelement <4 x i32> %c, i32 %v3, i32 3
  store <4 x i32> %d, ptr addrspace(1) %out
  ret void
}
