; SPIR 1.2 states the size of the work-group under `!opencl.kernels`, rather than on the function.
; TARGETS: opencl vulkan
; CHECK: LocalSize 8 4 2
target triple = "spir64"

define void @test(ptr addrspace(1) %out) {
  store i32 1, ptr addrspace(1) %out
  ret void
}

!opencl.kernels = !{!0}
!0 = !{ptr @test, !1}
!1 = !{!"reqd_work_group_size", i32 8, i32 4, i32 2}
