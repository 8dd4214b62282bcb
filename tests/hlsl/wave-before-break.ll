; A wave operation on a loop's token sees only the lanes that leave in that turn. One after the loop sees all.
; TARGETS: vulkan
; EXPECT: 1 1 5 5 6 6 6 6
target triple = "spirv1.6-unknown-vulkan1.3-compute"

define void @main() convergent "hlsl.shader"="compute" "hlsl.numthreads"="4,1,1" {
entry:
  %all = call token @llvm.experimental.convergence.entry()
  %out = call target("spirv.VulkanBuffer", [0 x i32], 12, 1) @llvm.spv.resource.handlefrombinding(i32 0, i32 0, i32 1, i32 0, ptr null)
  %id = call i32 @llvm.spv.flattened.thread.id.in.group()
  %mine = lshr i32 %id, 1
  %slot = call ptr addrspace(11) @llvm.spv.resource.getpointer(target("spirv.VulkanBuffer", [0 x i32], 12, 1) %out, i32 %id)
  br label %loop
loop:
  %turn = phi i32 [ 0, %entry ], [ %next, %loop ]
  %these = call token @llvm.experimental.convergence.loop() [ "convergencectrl"(token %all) ]
  %next = add i32 %turn, 1
  %leaves = icmp eq i32 %turn, %mine
  br i1 %leaves, label %leaving, label %loop
leaving:
  %some = call i32 @llvm.spv.wave.reduce.sum.i32(i32 %id) [ "convergencectrl"(token %these) ]
  store i32 %some, ptr addrspace(11) %slot
  br label %after
after:
  %total = call i32 @llvm.spv.wave.reduce.sum.i32(i32 %id) [ "convergencectrl"(token %all) ]
  %later = getelementptr i32, ptr addrspace(11) %slot, i32 4
  store i32 %total, ptr addrspace(11) %later
  ret void
}

declare token @llvm.experimental.convergence.entry() convergent
declare token @llvm.experimental.convergence.loop() convergent
declare i32 @llvm.spv.wave.reduce.sum.i32(i32) convergent
declare i32 @llvm.spv.flattened.thread.id.in.group()
declare target("spirv.VulkanBuffer", [0 x i32], 12, 1) @llvm.spv.resource.handlefrombinding(i32, i32, i32, i32, ptr)
declare ptr addrspace(11) @llvm.spv.resource.getpointer(target("spirv.VulkanBuffer", [0 x i32], 12, 1), i32)
