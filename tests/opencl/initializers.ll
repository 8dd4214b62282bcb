; Initializers that hold the addresses of later globals, and a constant in the private address space.
; TARGETS: opencl
; EXPECT: 30 10 6
target triple = "spir64"

@pointers = addrspace(1) global [2 x ptr addrspace(1)] [ptr addrspace(1) getelementptr (i32, ptr addrspace(1) @numbers, i64 2), ptr addrspace(1) @numbers]
@numbers = addrspace(1) global [3 x i32] [i32 10, i32 20, i32 30]
@private = private constant [2 x i32] [i32 5, i32 6]

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %one = load i32, ptr addrspace(1) %in
  %a.p = load ptr addrspace(1), ptr addrspace(1) @pointers
  %a = load i32, ptr addrspace(1) %a.p
  store i32 %a, ptr addrspace(1) %out
  %slot = getelementptr ptr addrspace(1), ptr addrspace(1) @pointers, i32 %one
  %b.p = load ptr addrspace(1), ptr addrspace(1) %slot
  %b = load i32, ptr addrspace(1) %b.p
  %out1 = getelementptr i32, ptr addrspace(1) %out, i64 1
  store i32 %b, ptr addrspace(1) %out1
  %c.p = getelementptr i32, ptr @private, i32 %one
  %c = load i32, ptr %c.p
  %out2 = getelementptr i32, ptr addrspace(1) %out, i64 2
  store i32 %c, ptr addrspace(1) %out2
  ret void
}
