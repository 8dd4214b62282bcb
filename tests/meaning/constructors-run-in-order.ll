; Constructors run before the first kernel, in the order of their priorities.
; TARGETS: opencl
; EXPECT: 15
target triple = "spir64"

@seed = internal addrspace(1) global i32 0
@llvm.global_ctors = appending global [2 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 2, ptr @triple, ptr null }, { i32, ptr, ptr } { i32 1, ptr @set, ptr null }]

define internal spir_func void @set() {
  store volatile i32 5, ptr addrspace(1) @seed
  ret void
}

define internal spir_func void @triple() {
  %old = load i32, ptr addrspace(1) @seed
  %new = mul i32 %old, 3
  store i32 %new, ptr addrspace(1) @seed
  ret void
}

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %word = load i32, ptr addrspace(1) @seed
  store i32 %word, ptr addrspace(1) %out
  ret void
}
