; The entry token of an inlined function becomes the token of its call.
; RUN: opt --passes inline-all
; CHECK: %outer = call token @llvm.experimental.convergence.entry()
; CHECK-NEXT: call void @barrier() [ "convergencectrl"(token %outer) ]
; CHECK-NEXT: ret void
define spir_kernel void @main() convergent {
  %outer = call token @llvm.experimental.convergence.entry()
  call void @wait() [ "convergencectrl"(token %outer) ]
  ret void
}

define void @wait() convergent noinline {
  %inner = call token @llvm.experimental.convergence.entry()
  call void @barrier() [ "convergencectrl"(token %inner) ]
  ret void
}

declare void @barrier() convergent
declare token @llvm.experimental.convergence.entry()
