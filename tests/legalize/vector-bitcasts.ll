; Bitcasts regroup the bits of vectors of any shape, and packed lanes reach memory packed.
; EXPECT: 4 1792 0xa0000 0 0xffffffff 1791 0xa0000 0 0x630da741
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-G1"
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %bytes.at = getelementptr i32, ptr addrspace(1) %in, i64 1
  %bytes = load <6 x i16>, ptr addrspace(1) %bytes.at, align 4
  %three = bitcast <6 x i16> %bytes to <4 x i24>
  %words = zext <4 x i24> %three to <4 x i32>
  %out0 = getelementptr i32, ptr addrspace(1) %out, i64 0
  store <4 x i32> %words, ptr addrspace(1) %out0, align 4
  %whole = bitcast <4 x i32> %words to i128
  %one = bitcast i128 %whole to <1 x i128>
  %next = add <1 x i128> %one, <i128 -5>
  %out4 = getelementptr i32, ptr addrspace(1) %out, i64 4
  store <1 x i128> %next, ptr addrspace(1) %out4, align 4
  %eight.at = getelementptr i32, ptr addrspace(1) %in, i64 0
  %eight = load <8 x i32>, ptr addrspace(1) %eight.at, align 4
  %nibbles = trunc <8 x i32> %eight to <8 x i4>
  %out8 = getelementptr i32, ptr addrspace(1) %out, i64 8
  store <8 x i4> %nibbles, ptr addrspace(1) %out8, align 4
  ret void
}
