; Past the end of one of AMD's buffers, each word that is loaded is 0, and a store does nothing.
; EXPECT: 7 0 5
target triple = "amdgcn-amd-amdhsa"

declare ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1), i16, i32, i32)
declare <2 x i32> @llvm.amdgcn.raw.ptr.buffer.load.v2i32(ptr addrspace(8), i32, i32, i32)
declare void @llvm.amdgcn.raw.ptr.buffer.store.v2i32(<2 x i32>, ptr addrspace(8), i32, i32, i32)
declare i32 @llvm.amdgcn.raw.ptr.buffer.atomic.add.i32(i32, ptr addrspace(8), i32, i32, i32)

define amdgpu_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %from = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %in, i16 0, i32 12, i32 0)
  %to = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %out, i16 0, i32 12, i32 0)
  %pair = call <2 x i32> @llvm.amdgcn.raw.ptr.buffer.load.v2i32(ptr addrspace(8) %from, i32 8, i32 0, i32 0)
  call void @llvm.amdgcn.raw.ptr.buffer.store.v2i32(<2 x i32> %pair, ptr addrspace(8) %to, i32 0, i32 0, i32 0)
  call void @llvm.amdgcn.raw.ptr.buffer.store.v2i32(<2 x i32> <i32 2, i32 9>, ptr addrspace(8) %to, i32 8, i32 0, i32 0)
  %inside = call i32 @llvm.amdgcn.raw.ptr.buffer.atomic.add.i32(i32 3, ptr addrspace(8) %to, i32 8, i32 0, i32 0)
  %outside = call i32 @llvm.amdgcn.raw.ptr.buffer.atomic.add.i32(i32 3, ptr addrspace(8) %to, i32 -2147483648, i32 0, i32 0)
  ret void
}
