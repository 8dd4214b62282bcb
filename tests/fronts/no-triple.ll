; As Triton writes it: no triple, short pointers to shared memory, and predicated PTX that takes pointers.
; ITEMS: 2
; CHECK-NOT: GenericPointer
; EXPECT: 1 8
target datalayout = "e-p3:32:32-i64:64"

@tile = internal addrspace(3) global [2 x i32] undef

declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()

define ptx_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) "nvvm.reqntid"="2" {
  %item = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %is_first = icmp eq i32 %item, 0
  %word = call i32 asm sideeffect "mov.u32 $0, 0x8;\0A\09@$2 ld.global.b32 { $0 }, [ $1 + 0 ];", "=r,l,b"(ptr addrspace(1) %in, i1 %is_first)
  %lanes = bitcast i32 %word to <1 x i32>
  %cell = getelementptr i32, ptr addrspace(3) @tile, i32 %item
  call void asm sideeffect "@$2 st.shared.b32 [ $0 + 0 ], $1;", "r,r,b"(ptr addrspace(3) %cell, <1 x i32> %lanes, i1 true)
  %again = load i32, ptr addrspace(3) %cell
  %place = getelementptr i32, ptr addrspace(1) %out, i32 %item
  call void asm sideeffect "st.global.b32 [ $1 + 0 ], { $0 };", "r,l"(i32 %again, ptr addrspace(1) %place)
  ret void
}
