; Variables and address arithmetic of odd types keep each byte in its place.
; EXPECT: 0xfffffffe 0xffffffff 0xffffffff 0xfffffffe 0xffffffff 1 2 3 4 5
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-G1"
target triple = "spir64-unknown-unknown"

%Odd = type { i1, i24, i128, <5 x i16> }

@table = internal addrspace(2) constant [2 x %Odd] [
  %Odd zeroinitializer,
  %Odd { i1 true, i24 -2, i128 -18446744073709551617, <5 x i16> <i16 1, i16 2, i16 3, i16 4, i16 5> }]

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %slot = alloca [2 x %Odd]
  %index.at = getelementptr i32, ptr addrspace(1) %in, i64 0
  %index = load i32, ptr addrspace(1) %index.at, align 4
  %source = getelementptr [2 x %Odd], ptr addrspace(2) @table, i32 0, i32 %index
  %copy = load %Odd, ptr addrspace(2) %source
  %target = getelementptr [2 x %Odd], ptr %slot, i32 0, i32 %index
  store %Odd %copy, ptr %target
  %flag = load i1, ptr %target
  %narrow.at = getelementptr %Odd, ptr %target, i32 0, i32 1
  %narrow = load i24, ptr %narrow.at
  %wide = sext i24 %narrow to i32
  %chosen = select i1 %flag, i32 %wide, i32 7
  %out0 = getelementptr i32, ptr addrspace(1) %out, i64 0
  store i32 %chosen, ptr addrspace(1) %out0, align 4
  %big.at = getelementptr %Odd, ptr %target, i32 0, i32 2
  %big = load i128, ptr %big.at
  %out1 = getelementptr i32, ptr addrspace(1) %out, i64 1
  store i128 %big, ptr addrspace(1) %out1, align 4
  %lanes.at = getelementptr %Odd, ptr %target, i32 0, i32 3
  %lanes = load <5 x i16>, ptr %lanes.at
  %words = zext <5 x i16> %lanes to <5 x i32>
  %out5 = getelementptr i32, ptr addrspace(1) %out, i64 5
  store <5 x i32> %words, ptr addrspace(1) %out5, align 4
  ret void
}
