; An i1 adds, orders, indexes and switches as a number of one bit.
; EXPECT: 0 1 0 0 9
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-G1"
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %one.at = getelementptr i32, ptr addrspace(1) %in, i64 0
  %one = load i32, ptr addrspace(1) %one.at, align 4
  %four.at = getelementptr i32, ptr addrspace(1) %in, i64 1
  %four = load i32, ptr addrspace(1) %four.at, align 4
  %t = trunc i32 %one to i1
  %f = trunc i32 %four to i1
  %sum = add i1 %t, %t
  %less = icmp slt i1 %t, %f
  %above = icmp ugt i1 %f, %t
  %a = insertelement <3 x i1> poison, i1 %sum, i32 0
  %b = insertelement <3 x i1> %a, i1 %less, i1 %t
  %c = insertelement <3 x i1> %b, i1 %above, i32 2
  %words = zext <3 x i1> %c to <3 x i32>
  %out0 = getelementptr i32, ptr addrspace(1) %out, i64 0
  store <3 x i32> %words, ptr addrspace(1) %out0, align 4
  %sixth = getelementptr i32, ptr addrspace(1) %out, i64 5
  %fifth = getelementptr i32, ptr addrspace(1) %sixth, i1 %t
  switch i1 %t, label %done [ i1 true, label %set ]
set:
  store i32 9, ptr addrspace(1) %fifth, align 4
  br label %done
done:
  ret void
}
