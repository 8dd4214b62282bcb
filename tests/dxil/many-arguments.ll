; Values lie in a constant buffer with the hidden group count last, and nine buffers need a flag.
; TARGETS: dxil
; FLAGS: --workgroup-size 8,4,2
; CHECK: @dx.op.cbufferLoadLegacy.f32(i32 59, * i32 0)
; CHECK-NEXT: extractvalue * 1
; CHECK: @dx.op.cbufferLoadLegacy.i32(i32 59, * i32 1)
; CHECK-NEXT: extractvalue * 2
; CHECK: !{i32 0, i64 32784, i32 4,
; CHECK: !{i32 8, i32 4, i32 2}
target triple = "spir-unknown-unknown"

declare spir_func i32 @_Z14get_num_groupsj(i32)

define spir_kernel void @test(ptr addrspace(1) %a, ptr addrspace(1) %b, ptr addrspace(1) %c, ptr addrspace(1) %d,
    ptr addrspace(1) %e, ptr addrspace(1) %f, ptr addrspace(1) %g, ptr addrspace(1) %h, ptr addrspace(1) %i,
    i8 %unused, float %scale) {
  store float %scale, ptr addrspace(1) %a
  %count = call spir_func i32 @_Z14get_num_groupsj(i32 2)
  store i32 %count, ptr addrspace(1) %i
  ret void
}
