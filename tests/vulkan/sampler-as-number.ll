; SPIR 1.2 passes a constant sampler as a number. It takes the binding after the arguments.
; TARGETS: vulkan
; CHECK: Binding 2
; CHECK: OpImageSampleExplicitLod
target triple = "spir-unknown-unknown"

%opencl.image2d_t = type opaque

declare spir_func <4 x float> @_Z11read_imagef11ocl_image2d11ocl_samplerDv2_i(%opencl.image2d_t addrspace(1)*, i32, <2 x i32>)

define spir_kernel void @test(<4 x float> addrspace(1)* %out, %opencl.image2d_t addrspace(1)* %image) {
  %texel = call spir_func <4 x float> @_Z11read_imagef11ocl_image2d11ocl_samplerDv2_i(%opencl.image2d_t addrspace(1)* %image, i32 18, <2 x i32> zeroinitializer)
  store <4 x float> %texel, <4 x float> addrspace(1)* %out
  ret void
}
