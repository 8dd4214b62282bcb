; A vector of odd length is read and written at a run-time lane, and shuffled.
; EXPECT: 169 13 19 1
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-G1"
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %v.at = getelementptr i32, ptr addrspace(1) %in, i64 0
  %v = load <7 x i32>, ptr addrspace(1) %v.at, align 4
  %lane.at = getelementptr i32, ptr addrspace(1) %in, i64 1
  %lane = load i32, ptr addrspace(1) %lane.at, align 4
  %picked = extractelement <7 x i32> %v, i32 %lane
  %square = mul i32 %picked, %picked
  %changed = insertelement <7 x i32> %v, i32 %square, i32 %lane
  %some = shufflevector <7 x i32> %changed, <7 x i32> %v, <4 x i32> <i32 4, i32 11, i32 6, i32 7>
  %out0 = getelementptr i32, ptr addrspace(1) %out, i64 0
  store <4 x i32> %some, ptr addrspace(1) %out0, align 4
  ret void
}
