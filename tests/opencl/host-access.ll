; SYCL marks a `device_global` with the number that `HostAccessINTEL` had in a draft of its extension.
; FLAGS: --spirv-ext=+SPV_INTEL_global_variable_decorations,+SPV_KHR_linkonce_odr,+SPV_INTEL_arithmetic_fence
; CHECK: OpExtension "SPV_INTEL_global_variable_host_access"
; CHECK: OpDecorate * HostAccessINTEL WriteINTEL "_Z7counter"
; TARGETS: opencl
; EXPECT: 5
target triple = "spir64"

@counter = addrspace(1) global i32 5, align 4, !spirv.Decorations !0

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %value = load i32, ptr addrspace(1) @counter, align 4
  store i32 %value, ptr addrspace(1) %out, align 4
  ret void
}

!0 = !{!1}
!1 = !{i32 6147, i32 2, !"_Z7counter"}
