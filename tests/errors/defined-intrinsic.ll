; A name that starts with `llvm.` belongs to an intrinsic, which has no body.
; ERROR: an intrinsic cannot be defined
target triple = "spir64"

define void @llvm.own() {
  ret void
}
