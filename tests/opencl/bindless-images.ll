; SYCL's bindless images are numbers, which become handles where they are used.
; FLAGS: --spirv-ext=+SPV_INTEL_bindless_images
; CHECK: OpCapability BindlessImagesINTEL
; CHECK: OpConvertHandleToImageINTEL
; CHECK: OpConvertHandleToSampledImageINTEL
target triple = "spir64"

%Image = type target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0)
%Sampled = type target("spirv.SampledImage", void, 1, 0, 0, 0, 0, 0, 0)

define spir_kernel void @test(ptr addrspace(1) %out, i64 %first, i64 %second) {
  %image = call spir_func %Image @_Z33__spirv_ConvertHandleToImageINTELm(i64 %first)
  %at = call spir_func <2 x float> @_Z17__spirv_ImageReadv(%Image %image, <2 x i32> zeroinitializer)
  %sampled = call spir_func %Sampled @_Z40__spirv_ConvertHandleToSampledImageINTELm(i64 %second)
  %texel = call spir_func <4 x float> @_Z30__spirv_ImageSampleExplicitLodv(%Sampled %sampled, <2 x float> %at, i32 2, float 0.0)
  store <4 x float> %texel, ptr addrspace(1) %out
  ret void
}

declare spir_func %Image @_Z33__spirv_ConvertHandleToImageINTELm(i64)
declare spir_func %Sampled @_Z40__spirv_ConvertHandleToSampledImageINTELm(i64)
declare spir_func <2 x float> @_Z17__spirv_ImageReadv(%Image, <2 x i32>)
declare spir_func <4 x float> @_Z30__spirv_ImageSampleExplicitLodv(%Sampled, <2 x float>, i32, float)
