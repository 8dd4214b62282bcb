; What only DXC or LLVM 23 can spell is printed as LLVM 22 reads it.
; RUN: opt --modern
; TARGETS: dxil
; CHECK: target datalayout = "e-p:32:32-i8:8"
; CHECK: define float @widen(ptr byval(i32) %p, i32 %i)
; CHECK-NEXT: %real = uitofp nneg i32 %i to float
; CHECK: memory(read, target_mem0: none, target_mem1: none)
target datalayout = "e-ve-p:32:32-i8:32"

define float @widen(i32* byval %p, i32 %i) memory(read, target_mem: none) {
  %real = uitofp nnan nneg i32 %i to float
  ret float %real
}
