; A struct without a body cannot be passed by value.
; RUN: compile --target vulkan
; ERROR: must have a size
target triple = "spir64"

%unknown = type opaque

define spir_kernel void @take(%unknown %value) {
  ret void
}
