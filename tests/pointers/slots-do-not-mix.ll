; Each slot holds one buffer, so no access has to choose between them.
; TARGETS: vulkan
; EXPECT: 1
; CHECK-NOT: OpSwitch
target triple = "spir64"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %to = alloca [2 x ptr addrspace(1)]
  %from = alloca [2 x ptr addrspace(1)]
  %i = load i32, ptr addrspace(1) %in
  %to.i = getelementptr ptr addrspace(1), ptr %to, i32 %i
  %from.i = getelementptr ptr addrspace(1), ptr %from, i32 %i
  store volatile ptr addrspace(1) %out, ptr %to.i
  store volatile ptr addrspace(1) %in, ptr %from.i
  %source = load volatile ptr addrspace(1), ptr %from.i
  %target = load volatile ptr addrspace(1), ptr %to.i
  %word = load i32, ptr addrspace(1) %source
  store i32 %word, ptr addrspace(1) %target
  ret void
}
