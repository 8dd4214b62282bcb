; Aliases of a function, of an alias and of a table's member, and assembly that only hides a value.
; EXPECT: 16
target triple = "spir64"

@table = internal addrspace(2) constant [2 x i32] [i32 5, i32 8]
@second = internal alias i32, getelementptr (i32, ptr addrspace(2) @table, i32 1)
@double = internal alias i32 (i32), ptr @twice
@doubled = internal alias i32 (i32), ptr @double

define internal spir_func i32 @twice(i32 %x) {
  %sum = add i32 %x, %x
  ret i32 %sum
}

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %word = load i32, ptr addrspace(2) @second
  call void asm sideeffect "", "~{memory}"()
  %hidden = call i32 asm "", "=r,0"(i32 %word)
  %result = call spir_func i32 @doubled(i32 %hidden)
  store i32 %result, ptr addrspace(1) %out
  ret void
}
