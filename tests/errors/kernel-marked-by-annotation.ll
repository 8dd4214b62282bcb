; Older front ends for NVIDIA mark a kernel only in named metadata.
; TARGETS: opencl vulkan dxil
; ERROR: marked with `!nvvm.annotations` is not supported with the triple `spir64`, in function `test`
target triple = "spir64"

define void @test() {
  ret void
}

!nvvm.annotations = !{!0}
!0 = !{ptr @test, !"kernel", i32 1}
