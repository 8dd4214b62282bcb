; An integer past the limit is refused by name.
; ERROR: `i4096` is not supported*in function `test`
target triple = "spir64"

define spir_kernel void @test(ptr addrspace(1) %p) {
  %value = load i4096, ptr addrspace(1) %p
  store i4096 %value, ptr addrspace(1) %p
  ret void
}
