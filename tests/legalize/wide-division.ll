; Division and remainder of 128-bit integers, signed and unsigned.
; EXPECT: 0x7d6343ec 0x24924925 3 0 0xa72f05d 6 0 0 0x829cbc14 0xdb6db6da 0xfffffffc 0xffffffff 0xf58d0fa3 0xfffffff9 0xffffffff 0xffffffff
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-G1"
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %a.at = getelementptr i32, ptr addrspace(1) %in, i64 4
  %a = load i128, ptr addrspace(1) %a.at, align 4
  %small.at = getelementptr i32, ptr addrspace(1) %in, i64 1
  %small = load i64, ptr addrspace(1) %small.at, align 4
  %b = zext i64 %small to i128
  %negative = sub i128 0, %a
  %q = udiv i128 %a, %b
  %out0 = getelementptr i32, ptr addrspace(1) %out, i64 0
  store i128 %q, ptr addrspace(1) %out0, align 4
  %r = urem i128 %a, %b
  %out4 = getelementptr i32, ptr addrspace(1) %out, i64 4
  store i128 %r, ptr addrspace(1) %out4, align 4
  %sq = sdiv i128 %negative, %b
  %out8 = getelementptr i32, ptr addrspace(1) %out, i64 8
  store i128 %sq, ptr addrspace(1) %out8, align 4
  %sr = srem i128 %negative, %b
  %out12 = getelementptr i32, ptr addrspace(1) %out, i64 12
  store i128 %sr, ptr addrspace(1) %out12, align 4
  ret void
}
