; External definitions are exported, used declarations are imported, and internal ones are neither.
; CHECK: OpCapability Linkage
; CHECK-NOT: LinkageAttributes "hidden"
; CHECK: LinkageAttributes "table" Export
; CHECK: LinkageAttributes "shown" Export
; CHECK: LinkageAttributes "elsewhere" Import
; CHECK-NOT: LinkageAttributes
target triple = "spir64"

@table = addrspace(2) constant [2 x i32] [i32 1, i32 2]

declare spir_func i32 @elsewhere(i32)
declare spir_func i32 @unused(i32)

define internal spir_func i32 @hidden() {
  ret i32 1
}

define spir_func i32 @shown() {
  %one = call spir_func i32 @hidden()
  %result = call spir_func i32 @elsewhere(i32 %one)
  ret i32 %result
}
