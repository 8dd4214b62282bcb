; Shifts of 96 and 128 bits cross limbs by a run-time amount, and a switch reads every limb.
; EXPECT: 0 0 64 256 0xffffffff 0xffffffff 0xffffffff 0 1
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-G1"
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %a.at = getelementptr i32, ptr addrspace(1) %in, i64 0
  %a = load i128, ptr addrspace(1) %a.at, align 4
  %word.at = getelementptr i32, ptr addrspace(1) %in, i64 23
  %word = load i32, ptr addrspace(1) %word.at, align 4
  %by = zext i32 %word to i128
  %left = shl i128 %a, %by
  %out0 = getelementptr i32, ptr addrspace(1) %out, i64 0
  store i128 %left, ptr addrspace(1) %out0, align 4
  %b.at = getelementptr i32, ptr addrspace(1) %in, i64 1
  %b = load i96, ptr addrspace(1) %b.at, align 4
  %inverse = xor i96 %b, -1
  %by96 = zext i32 %word to i96
  %right = ashr i96 %inverse, %by96
  %out4 = getelementptr i32, ptr addrspace(1) %out, i64 4
  store i96 %right, ptr addrspace(1) %out4, align 4
  %one = and i128 %a, 18446744073709551617
  switch i128 %one, label %done [ i128 1, label %done i128 18446744073709551617, label %both ]
both:
  %out8 = getelementptr i32, ptr addrspace(1) %out, i64 8
  store i32 1, ptr addrspace(1) %out8, align 4
  br label %done
done:
  ret void
}
