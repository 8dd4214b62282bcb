; A syntax error shows the file, the line and the column, with the text underlined.
; ERROR: expected a type, found `flaot`
; ERROR: syntax.ll:8:15
; ERROR: ^^^^^
target triple = "spir64"

define spir_func void @f(float %x) {
  %sum = fadd flaot %x, %x
  ret void
}
