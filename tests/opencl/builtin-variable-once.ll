; A builtin that two functions read in several blocks is one variable, and is in the kernel's interface.
; CHECK: OpEntryPoint Kernel %* "test" %
; CHECK: BuiltIn GlobalInvocationId
; CHECK-NOT: BuiltIn
; CHECK: OpVariable %* Input
; CHECK-NOT: OpVariable %* Input
; TARGETS: opencl
; ITEMS: 2
; EXPECT: 10 21
target triple = "spir64"

define spir_func i32 @id() {
  %wide = call spir_func i64 @_Z13get_global_idj(i32 0)
  %id = trunc i64 %wide to i32
  ret i32 %id
}

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %id = call spir_func i32 @id()
  %is.first = icmp eq i32 %id, 0
  br i1 %is.first, label %first, label %other
first:
  %a = call spir_func i64 @_Z13get_global_idj(i32 0)
  %pa = getelementptr i32, ptr addrspace(1) %out, i64 %a
  store i32 10, ptr addrspace(1) %pa
  ret void
other:
  %b = call spir_func i64 @_Z13get_global_idj(i32 0)
  %pb = getelementptr i32, ptr addrspace(1) %out, i64 %b
  store i32 21, ptr addrspace(1) %pb
  ret void
}

declare spir_func i64 @_Z13get_global_idj(i32)
