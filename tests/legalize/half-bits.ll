; A half may be kept as its bits. The input is 4.
; EXPECT: 0x4400 0x40a00000
target triple = "spir64"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %four.at = getelementptr i32, ptr addrspace(1) %in, i64 1
  %four = load i32, ptr addrspace(1) %four.at
  %x = uitofp i32 %four to float
  %bits = call i16 @llvm.convert.to.fp16.f32(float %x)
  %word = zext i16 %bits to i32
  store i32 %word, ptr addrspace(1) %out
  %more = add i16 %bits, 256
  %five = call float @llvm.convert.from.fp16.f32(i16 %more)
  %second = getelementptr i32, ptr addrspace(1) %out, i64 1
  store float %five, ptr addrspace(1) %second
  ret void
}

declare i16 @llvm.convert.to.fp16.f32(float)
declare float @llvm.convert.from.fp16.f32(i16)
