; A shader binds its own resources, which OpenCL cannot do.
; TARGETS: opencl
; ERROR: shader*in function `main`
target triple = "spirv1.6-unknown-vulkan1.3-compute"

define void @main() "hlsl.shader"="compute" "hlsl.numthreads"="1,1,1" {
  ret void
}
