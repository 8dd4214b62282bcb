; Whatever a frozen value is, it is the same at each use.
; EXPECT: 7 1
; CHECK-NOT: OpUndef
target triple = "spir64"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %first = load i32, ptr addrspace(1) %in
  %is.zero = icmp eq i32 %first, 0
  br i1 %is.zero, label %set, label %join
set:
  br label %join
join:
  %maybe = phi i32 [ 5, %set ], [ poison, %entry ]
  %frozen = freeze i32 %maybe
  %more = add i32 %frozen, 7
  %seven = sub i32 %more, %frozen
  store i32 %seven, ptr addrspace(1) %out
  %small = icmp ult i32 %frozen, 100
  %large = icmp uge i32 %frozen, 100
  %either = xor i1 %small, %large
  %one = zext i1 %either to i32
  %second = getelementptr i32, ptr addrspace(1) %out, i32 1
  store i32 %one, ptr addrspace(1) %second
  ret void
}
