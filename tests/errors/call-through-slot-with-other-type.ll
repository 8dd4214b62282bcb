; When a slot turns out to hold a function of another type, the call stays indirect and is not inlined.
; FLAGS: -O1
; ERROR: FunctionPointersINTEL
target triple = "spir64"

define internal spir_func i32 @add(i32 %a, i32 %b) {
  %sum = add i32 %a, %b
  ret i32 %sum
}

define spir_kernel void @test(ptr addrspace(1) %out) {
  %slot = alloca ptr
  store ptr @add, ptr %slot
  %callee = load ptr, ptr %slot
  %result = call spir_func float %callee(float 1.0)
  store float %result, ptr addrspace(1) %out
  ret void
}
