; Odd widths wrap, compare, divide and shift at their own width, also round a loop.
; EXPECT: 0xffffffff 30 0xc0800000 13
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-G1"
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %word.at = getelementptr i32, ptr addrspace(1) %in, i64 9
  %word = load i32, ptr addrspace(1) %word.at, align 4
  %a = trunc i32 %word to i5
  %quotient = sdiv i5 %a, 3
  %signed = sext i5 %quotient to i32
  %out0 = getelementptr i32, ptr addrspace(1) %out, i64 0
  store i32 %signed, ptr addrspace(1) %out0, align 4
  %shifted = ashr i5 %a, 1
  %unsigned = zext i5 %shifted to i32
  %out1 = getelementptr i32, ptr addrspace(1) %out, i64 1
  store i32 %unsigned, ptr addrspace(1) %out1, align 4
  %float = sitofp i5 %a to float
  %out2 = getelementptr i32, ptr addrspace(1) %out, i64 2
  store float %float, ptr addrspace(1) %out2, align 4
  br label %loop
loop:
  %x = phi i5 [ %a, %entry ], [ %next, %loop ]
  %next = sub i5 %x, 5
  %again = icmp slt i5 %next, 0
  br i1 %again, label %loop, label %done
done:
  %last = zext i5 %next to i32
  %out3 = getelementptr i32, ptr addrspace(1) %out, i64 3
  store i32 %last, ptr addrspace(1) %out3, align 4
  ret void
}
