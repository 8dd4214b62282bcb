; Here an i64 is aligned to 4 bytes and three floats take 12, which is not so in OpenCL C.
; EXPECT: 0 4 7 0 0 0 19
target datalayout = "e-i64:32-v96:32"
target triple = "spir64"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %from = getelementptr { i32, i64 }, ptr addrspace(1) %in, i32 0, i32 1
  %to = getelementptr { i32, i64 }, ptr addrspace(1) %out, i32 0, i32 1
  %wide = load i64, ptr addrspace(1) %from
  store i64 %wide, ptr addrspace(1) %to
  %third.from = getelementptr <3 x i32>, ptr addrspace(1) %in, i32 2
  %third.to = getelementptr <3 x i32>, ptr addrspace(1) %out, i32 2
  %word = load i32, ptr addrspace(1) %third.from
  store i32 %word, ptr addrspace(1) %third.to
  ret void
}
