; No target fills shared memory by itself.
; EXPECT: 22
target triple = "spir64"

@table = internal addrspace(3) global [3 x i32] [i32 11, i32 22, i32 33]

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %index = load i32, ptr addrspace(1) %in
  %member = getelementptr i32, ptr addrspace(3) @table, i32 %index
  %word = load i32, ptr addrspace(3) %member
  store i32 %word, ptr addrspace(1) %out
  ret void
}
