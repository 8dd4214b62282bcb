; The host may have changed it, so even the optimiser must read it.
; TARGETS: opencl vulkan
; FLAGS: -O1
; EXPECT: 5
; CHECK: OpLoad
target triple = "spir64"

@gain = addrspace(2) externally_initialized constant i32 5

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %gain = load i32, ptr addrspace(2) @gain
  store i32 %gain, ptr addrspace(1) %out
  ret void
}
