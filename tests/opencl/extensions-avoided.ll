; Without their extensions, a float atomic and an integer dot product are written out.
; TARGETS: opencl
; CHECK: Version: 1.0
; CHECK-NOT: OpExtension
; ITEMS: 4
; EXPECT: 6.0f 0xFFFFFF0D
target triple = "spir64"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %old = atomicrmw fadd ptr addrspace(1) %out, float 1.5 monotonic
  %dot = call spir_func i32 @_Z20dot_4x8packed_su_intjj(i32 u0x000003FF, i32 u0x000004FF)
  %second = getelementptr i32, ptr addrspace(1) %out, i64 1
  store i32 %dot, ptr addrspace(1) %second
  ret void
}

declare spir_func i32 @_Z20dot_4x8packed_su_intjj(i32, i32)
