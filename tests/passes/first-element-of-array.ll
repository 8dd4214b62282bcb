; With -O1, an access to the first element of an array in memory still goes through that element.
; FLAGS: -O1
; EXPECT: 9 7
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %array = alloca [2 x i32], align 4
  %one = load i32, ptr addrspace(1) %in, align 4
  store i32 7, ptr %array, align 4
  %second = getelementptr [2 x i32], ptr %array, i32 0, i32 %one
  store i32 9, ptr %second, align 4
  %zero = sub i32 1, %one
  %first = getelementptr [2 x i32], ptr %array, i32 0, i32 %zero
  %a = load i32, ptr %second, align 4
  %b = load i32, ptr %first, align 4
  store i32 %a, ptr addrspace(1) %out, align 4
  %next = getelementptr i32, ptr addrspace(1) %out, i32 1
  store i32 %b, ptr addrspace(1) %next, align 4
  ret void
}
