; 64-bit atomics raise the shader model to 6.6, whose handles are annotated.
; TARGETS: dxil
; ITEMS: 4
; EXPECT: 0xFFFFFFFC 3 0 1
; CHECK: @dx.op.annotateHandle(i32 216
; CHECK: !{!"cs", i32 6, i32 6}
target triple = "spir64"

@shared = internal addrspace(3) global i64 undef

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %old = atomicrmw add ptr addrspace(1) %out, i64 4294967295 monotonic
  store atomic i64 4294967296, ptr addrspace(3) @shared monotonic, align 8
  %seen = atomicrmw umax ptr addrspace(3) @shared, i64 7 monotonic
  %second = getelementptr i64, ptr addrspace(1) %out, i64 1
  %pair = cmpxchg ptr addrspace(1) %second, i64 0, i64 %seen monotonic monotonic
  ret void
}
