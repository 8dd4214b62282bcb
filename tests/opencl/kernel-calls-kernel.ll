; SPIR-V does not let an entry point be called, and OpenCL C does. The call goes through an alias too.
; TARGETS: opencl
; EXPECT: 1 4
target triple = "spir64"

@also = alias void (ptr addrspace(1), ptr addrspace(1)), ptr @copy

define spir_kernel void @copy(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %value = load i32, ptr addrspace(1) %in
  store i32 %value, ptr addrspace(1) %out
  ret void
}

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  call spir_kernel void @copy(ptr addrspace(1) %out, ptr addrspace(1) %in)
  %to = getelementptr i32, ptr addrspace(1) %out, i64 1
  %from = getelementptr i32, ptr addrspace(1) %in, i64 1
  call spir_kernel void @also(ptr addrspace(1) %to, ptr addrspace(1) %from)
  ret void
}
