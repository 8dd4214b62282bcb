; A constant expression works in a phi with a repeated predecessor, beside a block that cannot be reached.
; EXPECT: 30
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-G1"
target triple = "spir64-unknown-unknown"

@table = internal addrspace(2) constant [3 x i32] [i32 10, i32 20, i32 30]

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %selector.at = getelementptr i32, ptr addrspace(1) %in, i64 1
  %selector = load i32, ptr addrspace(1) %selector.at, align 4
  switch i32 %selector, label %other [ i32 4, label %join i32 5, label %join ]
other:
  br label %join
never:
  %loops = getelementptr i32, ptr addrspace(2) %loops, i32 1
  br label %join
join:
  %at = phi ptr addrspace(2) [ getelementptr (i32, ptr addrspace(2) @table, i32 2), %entry ], [ getelementptr (i32, ptr addrspace(2) @table, i32 2), %entry ], [ @table, %other ], [ %loops, %never ]
  %value = load i32, ptr addrspace(2) %at
  %out0 = getelementptr i32, ptr addrspace(1) %out, i64 0
  store i32 %value, ptr addrspace(1) %out0, align 4
  ret void
}
