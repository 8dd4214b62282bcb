; An elementwise update is one atomic for each lane, so no carry passes between lanes.
; EXPECT: 11 24 37 50 1 4 7 10 0x20000
; RUN: opt
; CHECK: atomicrmw volatile elementwise add ptr addrspace(1) %out, <4 x i32>
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %start = load <4 x i32>, ptr addrspace(1) %in, align 4
  store <4 x i32> %start, ptr addrspace(1) %out, align 4
  %old = atomicrmw volatile elementwise add ptr addrspace(1) %out, <4 x i32> <i32 10, i32 20, i32 30, i32 40> monotonic, align 16
  %out4 = getelementptr i32, ptr addrspace(1) %out, i64 4
  store <4 x i32> %old, ptr addrspace(1) %out4, align 4

  %out8 = getelementptr i32, ptr addrspace(1) %out, i64 8
  store i32 u0x1FFFF, ptr addrspace(1) %out8, align 4
  %halves = atomicrmw elementwise add ptr addrspace(1) %out8, <2 x i16> splat (i16 1) monotonic, align 4
  ret void
}
