; LLVM 15 and 16 spell an image, a sampler and an event as `ptr`. Names and metadata say what they are,
; also through a variable and a call.
; CHECK: OpTypeImage %* 2D 0 0 0 0 Unknown ReadOnly
; CHECK: OpConstantSampler %* ClampToEdge 0 Nearest
; CHECK-NOT: OpBitcast
; CHECK: OpImageSampleExplicitLod
target triple = "spir64"

define spir_kernel void @corner(ptr addrspace(1) %image, ptr addrspace(1) %out) !kernel_arg_base_type !0 !kernel_arg_access_qual !1 {
  %slot = alloca ptr addrspace(1)
  store ptr addrspace(1) %image, ptr %slot
  %again = load ptr addrspace(1), ptr %slot
  %sampler = call spir_func ptr addrspace(2) @__translate_sampler_initializer(i32 18)
  %texel = call spir_func <4 x float> @fetch(ptr addrspace(1) %again, ptr addrspace(2) %sampler)
  store <4 x float> %texel, ptr addrspace(1) %out
  ret void
}

define internal spir_func <4 x float> @fetch(ptr addrspace(1) %image, ptr addrspace(2) %sampler) {
  %texel = call spir_func <4 x float> @_Z11read_imagef14ocl_image2d_ro11ocl_samplerDv2_i(ptr addrspace(1) %image, ptr addrspace(2) %sampler, <2 x i32> zeroinitializer)
  ret <4 x float> %texel
}

declare spir_func ptr addrspace(2) @__translate_sampler_initializer(i32)
declare spir_func <4 x float> @_Z11read_imagef14ocl_image2d_ro11ocl_samplerDv2_i(ptr addrspace(1), ptr addrspace(2), <2 x i32>)

!0 = !{!"image2d_t", !"float4*"}
!1 = !{!"read_only", !"none"}
