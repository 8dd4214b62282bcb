; An inlined callee changes its own copy of a byval argument, not the caller's.
; EXPECT: 5 4
; FLAGS: -O1
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-G1"
target triple = "spir64-unknown-unknown"

define internal spir_func i32 @bump(ptr byval([2 x i32]) %copy) {
  %old = load i32, ptr %copy
  %new = add i32 %old, 1
  store i32 %new, ptr %copy
  ret i32 %new
}

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %pair = alloca [2 x i32], align 4
  %a.at = getelementptr i32, ptr addrspace(1) %in, i64 1
  %a = load i32, ptr addrspace(1) %a.at, align 4
  store i32 %a, ptr %pair
  %result = call spir_func i32 @bump(ptr byval([2 x i32]) %pair)
  %kept = load i32, ptr %pair
  %out0 = getelementptr i32, ptr addrspace(1) %out, i64 0
  store i32 %result, ptr addrspace(1) %out0, align 4
  %out1 = getelementptr i32, ptr addrspace(1) %out, i64 1
  store i32 %kept, ptr addrspace(1) %out1, align 4
  ret void
}
