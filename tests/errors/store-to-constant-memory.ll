; SPIR-V does not allow even a store to constant memory that never runs.
; ERROR: constant memory cannot be written
target triple = "spir64"

define spir_kernel void @test(ptr addrspace(2) %table) {
  store i32 1, ptr addrspace(2) %table
  ret void
}
