; A name that is never defined is shown where it is first used.
; ERROR: `%missing` is used but never defined, in function `f`
; ERROR: undefined-value.ll:7:11
target triple = "spir64"

define spir_func i32 @f() {
  ret i32 %missing
}
