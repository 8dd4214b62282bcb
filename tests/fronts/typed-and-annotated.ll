; As Numba writes it: typed pointers, a kernel that only metadata marks, and NVIDIA's own intrinsics.
; ITEMS: 2
; TARGETS: opencl
; EXPECT: 4 1
target datalayout = "e-p:64:64:64-i64:64:64"
target triple = "nvptx64-nvidia-cuda"

%view = type { i32*, i64 }
@tile = addrspace(3) global [2 x i32] undef

declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()
declare void @llvm.nvvm.barrier0()
declare i32* @llvm.nvvm.ptr.shared.to.gen.p0i32.p3i32(i32 addrspace(3)*)
declare { i32, i1 } @llvm.nvvm.shfl.sync.i32(i32, i32, i32, i32, i32)

define i32 @get(%view* byval(%view) %view, i32 %index) {
  %field = getelementptr %view, %view* %view, i32 0, i32 0
  %data = load i32*, i32** %field
  %address = getelementptr i32, i32* %data, i32 %index
  %word = load i32, i32* %address
  ret i32 %word
}

define void @test(i8* %bytes, i32* %in) {
  %view = alloca %view
  %item = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %whole = insertvalue %view zeroinitializer, i32* %in, 0
  store %view %whole, %view* %view
  %word = call i32 @get(%view* byval(%view) %view, i32 %item)
  %cell = getelementptr [2 x i32], [2 x i32] addrspace(3)* @tile, i32 0, i32 %item
  %flat = call i32* @llvm.nvvm.ptr.shared.to.gen.p0i32.p3i32(i32 addrspace(3)* %cell)
  store i32 %word, i32* %flat
  call void @llvm.nvvm.barrier0()
  %again = load i32, i32 addrspace(3)* %cell
  %one = load i32, i32* %in
  %butterfly = add i32 %one, 2
  %pair = call { i32, i1 } @llvm.nvvm.shfl.sync.i32(i32 3, i32 %butterfly, i32 %again, i32 1, i32 31)
  %other = extractvalue { i32, i1 } %pair, 0
  %out = bitcast i8* %bytes to i32*
  %place = getelementptr i32, i32* %out, i32 %item
  store i32 %other, i32* %place
  ret void
}

!nvvm.annotations = !{!0}
!0 = !{void (i8*, i32*)* @test, !"kernel", i32 1, !"maxntidx", i32 2}
