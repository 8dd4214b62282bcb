; A kernel with AMD's convention must not pass for a plain function, which would leave no entry point.
; TARGETS: opencl vulkan dxil
; ERROR: marked with `amdgpu_kernel` is not supported, in function `test`
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @test() {
  ret void
}
