; Vulkan lets no unnormalised sampler meet a 3D image, so each of the two that may be chosen gets a normalised twin.
; The first texels of the volume hold 1, 13, 25 and 37.
; TARGETS: vulkan dxil
; Scaling the coordinates takes none of the integer steps of a correctly rounded division.
; CHECK-NOT: OpShiftLeftLogical
; ITEMS: 2
; EXPECT: 37.0f 31.0f
target triple = "spir64"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in, target("spirv.Image", void, 2, 0, 0, 0, 0, 0, 0) %volume) {
  %id = call spir_func i64 @_Z12get_local_idj(i32 0)
  %nearest = call spir_func target("spirv.Sampler") @__translate_sampler_initializer(i32 18)
  %linear = call spir_func target("spirv.Sampler") @__translate_sampler_initializer(i32 34)
  %is_first = icmp eq i64 %id, 0
  %sampler = select i1 %is_first, target("spirv.Sampler") %nearest, target("spirv.Sampler") %linear
  %texel = call spir_func <4 x float> @_Z11read_imagef14ocl_image3d_ro11ocl_samplerDv4_f(target("spirv.Image", void, 2, 0, 0, 0, 0, 0, 0) %volume, target("spirv.Sampler") %sampler, <4 x float> <float 3.0, float 0.5, float 0.5, float 0.0>)
  %red = extractelement <4 x float> %texel, i32 0
  %place = getelementptr float, ptr addrspace(1) %out, i64 %id
  store float %red, ptr addrspace(1) %place
  ret void
}

declare spir_func i64 @_Z12get_local_idj(i32)
declare spir_func target("spirv.Sampler") @__translate_sampler_initializer(i32)
declare spir_func <4 x float> @_Z11read_imagef14ocl_image3d_ro11ocl_samplerDv4_f(target("spirv.Image", void, 2, 0, 0, 0, 0, 0, 0), target("spirv.Sampler"), <4 x float>)
