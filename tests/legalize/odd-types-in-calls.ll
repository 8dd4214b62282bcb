; Odd integers and vectors pass through arguments and results, also inside a struct.
; EXPECT: 0xffffffe4 0xffffffd7 0xffffffcb 0xffffffbf 20 26 32 38 44
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-G1"
target triple = "spir64-unknown-unknown"

define internal spir_func { i128, <5 x i32> } @mix(i24 signext %a, i128 %b, <5 x i32> %c) {
  %negative = sub i24 0, %a
  %wide = sext i24 %negative to i128
  %product = mul i128 %b, %wide
  %doubled = add <5 x i32> %c, %c
  %first = insertvalue { i128, <5 x i32> } poison, i128 %product, 0
  %both = insertvalue { i128, <5 x i32> } %first, <5 x i32> %doubled, 1
  ret { i128, <5 x i32> } %both
}

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %a.at = getelementptr i32, ptr addrspace(1) %in, i64 1
  %a = load i24, ptr addrspace(1) %a.at, align 4
  %b.at = getelementptr i32, ptr addrspace(1) %in, i64 2
  %b = load i128, ptr addrspace(1) %b.at, align 4
  %c.at = getelementptr i32, ptr addrspace(1) %in, i64 3
  %c = load <5 x i32>, ptr addrspace(1) %c.at, align 4
  %pair = call spir_func { i128, <5 x i32> } @mix(i24 signext %a, i128 %b, <5 x i32> %c)
  %wide = extractvalue { i128, <5 x i32> } %pair, 0
  %lanes = extractvalue { i128, <5 x i32> } %pair, 1
  %out0 = getelementptr i32, ptr addrspace(1) %out, i64 0
  store i128 %wide, ptr addrspace(1) %out0, align 4
  %out4 = getelementptr i32, ptr addrspace(1) %out, i64 4
  store <5 x i32> %lanes, ptr addrspace(1) %out4, align 4
  ret void
}
