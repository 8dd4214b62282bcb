; Nothing runs before a shader's first launch, and a volatile store cannot be made at compile time.
; TARGETS: vulkan dxil
; ERROR: llvm.global_ctors
target triple = "spir64"

@seed = internal addrspace(1) global i32 0
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @set, ptr null }]

define internal spir_func void @set() {
  store volatile i32 5, ptr addrspace(1) @seed
  ret void
}

define spir_kernel void @test() {
  ret void
}
