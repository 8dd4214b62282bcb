; Only an access at a provably positive offset from an aligned argument becomes stateful.
; RUN: opt --passes stateless-to-stateful
; CHECK: target datalayout = "p131072:32:32:32-p131073:32:32:32"
; CHECK: mul i32 *, 8
; CHECK-NEXT: add i32 *, 4
; CHECK: %value = load volatile i32, ptr addrspace(131073) *, align 4, !invariant.load
; CHECK: store i32 %value, ptr addrspace(131072)
; CHECK: store i32 1, ptr addrspace(1) %signed
; CHECK: store i8 2, ptr addrspace(1) %unaligned
; CHECK: store i32 3, ptr addrspace(1) %out
define spir_kernel void @f(ptr addrspace(1) align 4 %out, ptr addrspace(2) align 8 %in, ptr addrspace(1) %bytes, i32 %i) {
  %index = zext i32 %i to i64
  %source = getelementptr { i32, i32 }, ptr addrspace(2) %in, i64 %index, i32 1
  %value = load volatile i32, ptr addrspace(2) %source, align 4
  %target = getelementptr i32, ptr addrspace(1) %out, i64 2
  store i32 %value, ptr addrspace(1) %target
  %signed = getelementptr i32, ptr addrspace(1) %out, i32 %i
  store i32 1, ptr addrspace(1) %signed
  %unaligned = getelementptr i8, ptr addrspace(1) %bytes, i64 1
  store i8 2, ptr addrspace(1) %unaligned
  store i32 3, ptr addrspace(1) %out
  ret void
}
