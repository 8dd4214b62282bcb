; A shader with one of AMD's conventions must not pass for a plain function, which would leave no entry point.
; TARGETS: opencl vulkan dxil
; ERROR: marked with `amdgpu_cs` is not supported*in function `test`
target triple = "amdgcn-amd-amdhsa"

define amdgpu_cs void @test() {
  ret void
}
