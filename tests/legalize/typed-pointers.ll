; With typed pointers, variables, slots and arguments may point to odd types.
; EXPECT: 0xfffffffe 6
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64-unknown-unknown"

@table = internal addrspace(2) constant [2 x i24] [i24 5, i24 -2]

define internal spir_func void @add(<5 x i32>* %lanes, i1* %flag) {
  %old = load <5 x i32>, <5 x i32>* %lanes
  %new = add <5 x i32> %old, <i32 2, i32 3, i32 4, i32 5, i32 6>
  store <5 x i32> %new, <5 x i32>* %lanes
  store i1 true, i1* %flag
  ret void
}

define spir_kernel void @test(i32 addrspace(1)* %out, i32 addrspace(1)* %in) {
  %lanes = alloca <5 x i32>
  %flag = alloca i1
  %one = load i32, i32 addrspace(1)* %in
  %at = getelementptr [2 x i24], [2 x i24] addrspace(2)* @table, i32 0, i32 %one
  %narrow = load i24, i24 addrspace(2)* %at
  %wide = sext i24 %narrow to i32
  store i32 %wide, i32 addrspace(1)* %out
  store <5 x i32> zeroinitializer, <5 x i32>* %lanes
  call spir_func void @add(<5 x i32>* %lanes, i1* %flag)
  %last.at = getelementptr <5 x i32>, <5 x i32>* %lanes, i32 0, i32 4
  %last = load i32, i32* %last.at
  %is.set = load i1, i1* %flag
  %result = select i1 %is.set, i32 %last, i32 0
  %second = getelementptr i32, i32 addrspace(1)* %out, i32 1
  store i32 %result, i32 addrspace(1)* %second
  ret void
}
