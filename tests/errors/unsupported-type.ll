; Without debug info, an unsupported construct is shown in the IR itself.
; ERROR: `fp128` is not supported, in function `widen`
; ERROR: unsupported-type.ll:7:3
target triple = "spir64"

define spir_func void @widen(double %x, ptr %out) {
  %wide = fpext double %x to fp128
  store fp128 %wide, ptr %out
  ret void
}
