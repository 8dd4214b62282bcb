; A builtin input that two arms read is declared once, and is in the entry point's interface.
; CHECK: OpEntryPoint GLCompute %* "main" %
; CHECK: BuiltIn GlobalInvocationId
; CHECK-NOT: BuiltIn GlobalInvocationId
target triple = "spirv1.6-unknown-vulkan1.3-compute"

@shared = external addrspace(3) global i32

declare i32 @llvm.spv.thread.id.i32(i32)

define void @main() "hlsl.shader"="compute" "hlsl.numthreads"="2,1,1" {
entry:
  %flag = load i32, ptr addrspace(3) @shared
  %is_set = icmp ne i32 %flag, 0
  br i1 %is_set, label %left, label %right
left:
  %x = call i32 @llvm.spv.thread.id.i32(i32 0)
  store i32 %x, ptr addrspace(3) @shared
  ret void
right:
  %y = call i32 @llvm.spv.thread.id.i32(i32 1)
  store i32 %y, ptr addrspace(3) @shared
  ret void
}
