; Two classes with two virtual functions each. The second calls the first, which is no recursion.
; EXPECT: 21
target triple = "spir64"

@_ZTV3One = internal addrspace(1) constant { [4 x ptr] } { [4 x ptr] [ptr null, ptr null, ptr @one, ptr @plus_one] }
@_ZTV6Twenty = internal addrspace(1) constant { [4 x ptr] } { [4 x ptr] [ptr null, ptr null, ptr @twenty, ptr @plus_one] }

define internal spir_func i32 @one(ptr %this) {
  ret i32 1
}

define internal spir_func i32 @twenty(ptr %this) {
  ret i32 20
}

define internal spir_func i32 @plus_one(ptr %this) {
  %table = load ptr addrspace(1), ptr %this
  %method = load ptr, ptr addrspace(1) %table
  %value = call spir_func i32 %method(ptr %this)
  %more = add i32 %value, 1
  ret i32 %more
}

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %object = alloca ptr addrspace(1)
  %first = load i32, ptr addrspace(1) %in
  %is.zero = icmp eq i32 %first, 0
  %class = select i1 %is.zero, ptr addrspace(1) getelementptr (ptr, ptr addrspace(1) @_ZTV3One, i32 2), ptr addrspace(1) getelementptr (ptr, ptr addrspace(1) @_ZTV6Twenty, i32 2)
  store ptr addrspace(1) %class, ptr %object
  %table = load ptr addrspace(1), ptr %object
  %slot = getelementptr ptr, ptr addrspace(1) %table, i32 1
  %method = load ptr, ptr addrspace(1) %slot
  %value = call spir_func i32 %method(ptr %object)
  store i32 %value, ptr addrspace(1) %out
  ret void
}
