; A kernel with NVIDIA's convention must not pass for a plain function, which would leave no entry point.
; TARGETS: opencl vulkan dxil
; ERROR: marked with `ptx_kernel` is not supported with the triple `spir64`, in function `test`
target triple = "spir64"

define ptx_kernel void @test() {
  ret void
}
