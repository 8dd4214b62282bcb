; A select of samplers becomes a branch and a phi.
; CHECK: OpBranchConditional
; CHECK: OpPhi
; CHECK: OpSampledImage
target triple = "spir64"

define spir_kernel void @either(target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0) %image, target("spirv.Sampler") %given, i32 %choice, ptr addrspace(1) %out) {
  %fixed = call spir_func target("spirv.Sampler") @__translate_sampler_initializer(i32 18)
  %first = icmp eq i32 %choice, 0
  %sampler = select i1 %first, target("spirv.Sampler") %given, target("spirv.Sampler") %fixed
  %texel = call spir_func <4 x float> @_Z11read_imagef14ocl_image2d_ro11ocl_samplerDv2_i(target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0) %image, target("spirv.Sampler") %sampler, <2 x i32> zeroinitializer)
  store <4 x float> %texel, ptr addrspace(1) %out
  ret void
}

declare spir_func target("spirv.Sampler") @__translate_sampler_initializer(i32)
declare spir_func <4 x float> @_Z11read_imagef14ocl_image2d_ro11ocl_samplerDv2_i(target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0), target("spirv.Sampler"), <2 x i32>)
