; A plain 32-bit kernel needs SPIR-V 1.0 and two capabilities, even with a select of vectors on one
; condition, a comparison of pointers and promises not to wrap.
; CHECK: Version: 1.0
; CHECK: OpCapability Addresses
; CHECK-NEXT: OpCapability Kernel
; CHECK-NEXT: OpMemoryModel Physical32 OpenCL
target triple = "spir-unknown-unknown"

define spir_kernel void @choose(ptr addrspace(1) %a, ptr addrspace(1) %b, <2 x i32> %x) {
  %same = icmp eq ptr addrspace(1) %a, %b
  %twice = add nsw <2 x i32> %x, %x
  %chosen = select i1 %same, <2 x i32> %x, <2 x i32> %twice
  store <2 x i32> %chosen, ptr addrspace(1) %a
  store <2 x i32> %x, ptr addrspace(1) %b
  ret void
}
