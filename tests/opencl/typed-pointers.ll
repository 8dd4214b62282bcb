; Typed pointers, with a struct that points to itself, an empty array at its end, and a phi that
; names one predecessor twice.
; TARGETS: opencl
; EXPECT: 4 7 11
target triple = "spir64"

%Node = type { i32, %Node* }
%Run = type { i8, [0 x i32] }

define spir_kernel void @test(i32 addrspace(1)* %out, i32 addrspace(1)* %in) {
entry:
  %node = alloca %Node
  %run = bitcast i32 addrspace(1)* %in to %Run addrspace(1)*
  %first.p = getelementptr %Run, %Run addrspace(1)* %run, i64 0, i32 1, i64 0
  %first = load i32, i32 addrspace(1)* %first.p
  %weight.p = getelementptr %Node, %Node* %node, i64 0, i32 0
  store i32 %first, i32* %weight.p
  %next.p = getelementptr %Node, %Node* %node, i64 0, i32 1
  store %Node* %node, %Node** %next.p
  %next = load %Node*, %Node** %next.p
  %again.p = getelementptr %Node, %Node* %next, i64 0, i32 0
  %again = load i32, i32* %again.p
  store i32 %again, i32 addrspace(1)* %out
  %second.p = getelementptr %Run, %Run addrspace(1)* %run, i64 0, i32 1, i64 1
  %second = load i32, i32 addrspace(1)* %second.p
  %out1 = getelementptr i32, i32 addrspace(1)* %out, i64 1
  store i32 %second, i32 addrspace(1)* %out1
  switch i32 %again, label %other [ i32 4, label %join
                                    i32 5, label %join ]
other:
  br label %join
join:
  %chosen = phi i32 [ 11, %entry ], [ 11, %entry ], [ 12, %other ]
  %out2 = getelementptr i32, i32 addrspace(1)* %out, i64 2
  store i32 %chosen, i32 addrspace(1)* %out2
  ret void
}
