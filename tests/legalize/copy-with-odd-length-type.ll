; The length of a copy or a fill is unsigned, whatever its type: here 1 as an i1, 4 as an i3, and 4 as an i128.
; EXPECT: 10 13 16 0xFF
target triple = "spir64"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %one = load i32, ptr addrspace(1) %in
  %bit = trunc i32 %one to i1
  %twelve = mul i32 %one, 12
  %narrow = trunc i32 %twelve to i3
  %wide = zext i3 %narrow to i128
  %in3 = getelementptr i32, ptr addrspace(1) %in, i64 3
  %in4 = getelementptr i32, ptr addrspace(1) %in, i64 4
  %in5 = getelementptr i32, ptr addrspace(1) %in, i64 5
  %out1 = getelementptr i32, ptr addrspace(1) %out, i64 1
  %out2 = getelementptr i32, ptr addrspace(1) %out, i64 2
  %out3 = getelementptr i32, ptr addrspace(1) %out, i64 3
  call void @llvm.memset.p1.i1(ptr addrspace(1) %out3, i8 -1, i1 %bit, i1 false)
  call void @llvm.memcpy.p1.p1.i128(ptr addrspace(1) %out2, ptr addrspace(1) %in5, i128 %wide, i1 false)
  call void @llvm.memcpy.p1.p1.i3(ptr addrspace(1) %out1, ptr addrspace(1) %in4, i3 %narrow, i1 false)
  call void @llvm.memcpy.p1.p1.i1(ptr addrspace(1) %out, ptr addrspace(1) %in3, i1 %bit, i1 false)
  ret void
}

declare void @llvm.memset.p1.i1(ptr addrspace(1), i8, i1, i1)
declare void @llvm.memcpy.p1.p1.i1(ptr addrspace(1), ptr addrspace(1), i1, i1)
declare void @llvm.memcpy.p1.p1.i3(ptr addrspace(1), ptr addrspace(1), i3, i1)
declare void @llvm.memcpy.p1.p1.i128(ptr addrspace(1), ptr addrspace(1), i128, i1)
