; Any tool may make up such names, so they are no error.
; WARNING: the attribute `"my-mode"` is unknown, and has no effect, in function `test`
; WARNING: the metadata `!my.note` is unknown
; WARNING: the metadata `!my.list` is unknown
; WARNING: the module flag `my-flag` is unknown
target triple = "spir64"

define spir_kernel void @test(ptr addrspace(1) %out) "my-mode"="on" {
  store i32 1, ptr addrspace(1) %out, !my.note !0
  ret void
}

!my.list = !{!0}
!llvm.module.flags = !{!1}
!0 = !{}
!1 = !{i32 1, !"my-flag", i32 1}
