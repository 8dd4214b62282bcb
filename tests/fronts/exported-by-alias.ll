; As Zig writes it: a kernel behind an alias, sizes from the dispatch packet, and a panic that recurses through a table.
; ITEMS: 3
; EXPECT: 0x10003 0x10003
target datalayout = "e-p3:32:32-p5:32:32-i64:64-A5-G1"
target triple = "amdgcn-amd-amdhsa"

@writers = internal constant [1 x ptr] [ptr @write]
@test = alias void (ptr addrspace(1), ptr addrspace(1)), ptr @main.test

declare ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
declare i32 @llvm.amdgcn.workitem.id.x()

define internal void @write(ptr %table) {
  %next = load ptr, ptr %table
  call void %next(ptr %table)
  ret void
}

define internal void @panic(ptr %message) noreturn {
  call void @write(ptr @writers)
  unreachable
}

define private amdgpu_kernel void @main.test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %slot = alloca ptr, addrspace(5)
  %message = addrspacecast ptr addrspace(5) %slot to ptr
  store ptr @write, ptr %message
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %fits = icmp ult i32 %item, 2
  br i1 %fits, label %go_on, label %fail
fail:
  call void @panic(ptr %message)
  unreachable
go_on:
  %packet = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
  %field = getelementptr i8, ptr addrspace(4) %packet, i64 4
  %width_and_height = load i32, ptr addrspace(4) %field
  %place = getelementptr i32, ptr addrspace(1) %out, i32 %item
  store i32 %width_and_height, ptr addrspace(1) %place
  ret void
}
