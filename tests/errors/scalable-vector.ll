; The step of this address is not known when compiling.
; RUN: compile --target vulkan
; ERROR: the type `<vscale x 2 x i32>` is not supported, in function `second`
; ERROR: scalable-vector.ll:8:3
target triple = "spir64"

define spir_kernel void @second(ptr addrspace(1) %out) {
  %next = getelementptr <vscale x 2 x i32>, ptr addrspace(1) %out, i64 1
  store i32 1, ptr addrspace(1) %next
  ret void
}
