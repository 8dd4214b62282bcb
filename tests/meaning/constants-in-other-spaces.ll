; A constant in address space 0 is passed to a function, and one in constant memory is cast to generic.
; EXPECT: 6 9
target triple = "spir64"

@private = internal constant [2 x i32] [i32 5, i32 6]
@constant = internal addrspace(2) constant [2 x i32] [i32 8, i32 9]

define internal spir_func i32 @member(ptr %table, i32 %index) noinline {
  %address = getelementptr i32, ptr %table, i32 %index
  %word = load i32, ptr %address
  ret i32 %word
}

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %index = load i32, ptr addrspace(1) %in
  %six = call spir_func i32 @member(ptr @private, i32 %index)
  store i32 %six, ptr addrspace(1) %out
  %address = getelementptr i32, ptr addrspace(4) addrspacecast (ptr addrspace(2) @constant to ptr addrspace(4)), i32 %index
  %nine = load i32, ptr addrspace(4) %address
  %second = getelementptr i32, ptr addrspace(1) %out, i32 1
  store i32 %nine, ptr addrspace(1) %second
  ret void
}
