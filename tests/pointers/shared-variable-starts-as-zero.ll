; A shared variable whose first value is zero is cleared, since shared memory starts undefined.
; TARGETS: vulkan dxil
; ITEMS: 4
; EXPECT: 4 0
target triple = "spir64"

@counts = internal addrspace(3) global [40 x i32] zeroinitializer

declare void @_Z7barrierj(i32)

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %old = atomicrmw add ptr addrspace(3) @counts, i32 1 monotonic
  call void @_Z7barrierj(i32 1)
  %first = load i32, ptr addrspace(3) @counts
  %last = load i32, ptr addrspace(3) getelementptr (i32, ptr addrspace(3) @counts, i32 39)
  %second = getelementptr i32, ptr addrspace(1) %out, i32 1
  store i32 %first, ptr addrspace(1) %out
  store i32 %last, ptr addrspace(1) %second
  ret void
}
