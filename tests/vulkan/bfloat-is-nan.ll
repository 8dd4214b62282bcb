; SPIR-V cannot ask whether a bfloat is a NaN, so it is widened first.
; TARGETS: vulkan
; CHECK: OpFConvert
; CHECK-NEXT: OpFConvert
; CHECK-NEXT: OpIsNan
target triple = "spir64"

define spir_kernel void @test(ptr addrspace(1) %out) {
  %wide = load float, ptr addrspace(1) %out
  %x = fptrunc float %wide to bfloat
  %is_nan = fcmp uno bfloat %x, %x
  store i1 %is_nan, ptr addrspace(1) %out
  ret void
}
