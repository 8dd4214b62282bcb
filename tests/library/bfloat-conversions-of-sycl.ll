; Intel's SYCL compiler converts to and from `bfloat16` through a library of its runtime. Ties go to even.
; EXPECT: 0x4380 0x43824380 256.0f 260.0f 256.0f
target triple = "spir64"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %floats = alloca [2 x float]
  %pair = addrspacecast ptr %floats to ptr addrspace(4)
  store <2 x float> <float 257.0, float 259.0>, ptr %floats, align 4
  %one = call spir_func zeroext i16 @__devicelib_ConvertFToBF16INTEL(ptr addrspace(4) %pair)
  %word = zext i16 %one to i32
  store i32 %word, ptr addrspace(1) %out
  %first = addrspacecast ptr addrspace(1) %out to ptr addrspace(4)
  %bits = getelementptr i32, ptr addrspace(4) %first, i64 1
  %back = getelementptr i32, ptr addrspace(4) %first, i64 2
  %last = getelementptr i32, ptr addrspace(4) %first, i64 4
  call spir_func void @__devicelib_ConvertFToBF16INTELVec2(ptr addrspace(4) %pair, ptr addrspace(4) %bits)
  call spir_func void @__devicelib_ConvertBF16ToFINTELVec2(ptr addrspace(4) %bits, ptr addrspace(4) %back)
  %float = call spir_func float @__devicelib_ConvertBF16ToFINTEL(ptr addrspace(4) %bits)
  store float %float, ptr addrspace(4) %last
  ret void
}

declare spir_func zeroext i16 @__devicelib_ConvertFToBF16INTEL(ptr addrspace(4))
declare spir_func float @__devicelib_ConvertBF16ToFINTEL(ptr addrspace(4))
declare spir_func void @__devicelib_ConvertFToBF16INTELVec2(ptr addrspace(4), ptr addrspace(4))
declare spir_func void @__devicelib_ConvertBF16ToFINTELVec2(ptr addrspace(4), ptr addrspace(4))
