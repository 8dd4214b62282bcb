; A shader takes the size of its group from SPIR-V's own spelling too.
; TARGETS: vulkan
; CHECK: LocalSize 4 2 1
target triple = "spir64"

define spir_kernel void @test() {
  ret void
}

!spirv.ExecutionMode = !{!0}
!0 = !{ptr @test, i32 17, i32 4, i32 2, i32 1}
