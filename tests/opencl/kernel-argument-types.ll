; Drivers take no generic pointers, booleans or bare arrays as arguments.
; CHECK: OpTypePointer CrossWorkgroup
; CHECK: OpTypeStruct
; CHECK: OpPtrCastToGeneric
; TARGETS: opencl
; EXPECT: 4
target triple = "spir64"

define spir_kernel void @test(ptr addrspace(4) %out, ptr addrspace(4) %in) {
  %second = getelementptr i32, ptr addrspace(4) %in, i64 1
  %value = load i32, ptr addrspace(4) %second
  store i32 %value, ptr addrspace(4) %out
  ret void
}

define spir_kernel void @others(ptr addrspace(1) %out, ptr byval([2 x i32]) %copy, [2 x i32] %whole, i1 %which) {
  %first = load i32, ptr %copy
  %second = extractvalue [2 x i32] %whole, 1
  %chosen = select i1 %which, i32 %first, i32 %second
  store i32 %chosen, ptr addrspace(1) %out
  ret void
}
