; Older front ends for NVIDIA mark a kernel only in named metadata.
; TARGETS: opencl vulkan dxil
; ERROR: marked with `!nvvm.annotations` is not supported, in function `test`
target triple = "nvptx64-nvidia-cuda"

define void @test() {
  ret void
}

!nvvm.annotations = !{!0}
!0 = !{ptr @test, !"kernel", i32 1}
