; A clash names both files.
; LINK: typed-library.part
; ERROR: defined-twice.ll: `choice` is defined in this file, and again in `typed-library.part`
target triple = "spir64"

define spir_func i32 @choice() {
  ret i32 1
}
