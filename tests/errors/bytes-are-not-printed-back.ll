; Integers would give LLVM another meaning for poison and for pointers.
; RUN: opt
; ERROR: byte types can be printed only as integers
target triple = "spir64-unknown-unknown"

@byte = addrspace(2) constant b8 1
