; Copies and fills whose elements are atomic. The move overlaps.
; EXPECT: 1 1 4 7 0x01010101 0x0101
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-G1"
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %a = load <4 x i32>, ptr addrspace(1) %in, align 4
  %b.at = getelementptr i32, ptr addrspace(1) %in, i64 4
  %b = load <4 x i32>, ptr addrspace(1) %b.at, align 4
  %one = extractelement <4 x i32> %a, i32 0
  %three = add i32 %one, 2
  %low = and <4 x i32> %a, splat (i32 1)
  %even = icmp eq <4 x i32> %low, zeroinitializer
  %bytes = mul i32 %three, 4
  call void @llvm.memcpy.element.unordered.atomic.p1.p1.i32(ptr addrspace(1) align 4 %out, ptr addrspace(1) align 4 %in, i32 %bytes, i32 4)
  %second = getelementptr i32, ptr addrspace(1) %out, i64 1
  call void @llvm.memmove.element.unordered.atomic.p1.p1.i32(ptr addrspace(1) align 4 %second, ptr addrspace(1) align 4 %out, i32 %bytes, i32 4)
  %fifth = getelementptr i32, ptr addrspace(1) %out, i64 4
  call void @llvm.memset.element.unordered.atomic.p1.i32(ptr addrspace(1) align 4 %fifth, i8 1, i32 6, i32 2)
  ret void
}

declare void @llvm.memcpy.element.unordered.atomic.p1.p1.i32(ptr addrspace(1), ptr addrspace(1), i32, i32)
declare void @llvm.memmove.element.unordered.atomic.p1.p1.i32(ptr addrspace(1), ptr addrspace(1), i32, i32)
declare void @llvm.memset.element.unordered.atomic.p1.i32(ptr addrspace(1), i8, i32, i32)
