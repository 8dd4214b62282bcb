; An assertion that fails prints its message, and ends the work-item.
; EXPECT: 1
; PRINTS: sum.cpp:12: add: block: [0,0,0], thread: [0,0,0] Assertion `n > 1` failed.
target triple = "spir64"

@condition = private addrspace(1) constant [6 x i8] c"n > 1\00"
@file = private addrspace(1) constant [8 x i8] c"sum.cpp\00"
@function = private addrspace(1) constant [4 x i8] c"add\00"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %n = load i32, ptr addrspace(1) %in
  store i32 %n, ptr addrspace(1) %out
  %holds = icmp ugt i32 %n, 1
  br i1 %holds, label %done, label %fail

fail:
  call spir_func void @__assert_fail(ptr addrspace(4) addrspacecast (ptr addrspace(1) @condition to ptr addrspace(4)), ptr addrspace(4) addrspacecast (ptr addrspace(1) @file to ptr addrspace(4)), i32 12, ptr addrspace(4) addrspacecast (ptr addrspace(1) @function to ptr addrspace(4)))
  br label %done

done:
  store i32 99, ptr addrspace(1) %out
  ret void
}

declare spir_func void @__assert_fail(ptr addrspace(4), ptr addrspace(4), i32, ptr addrspace(4))
