; A call of a function that was not linked in is refused, with its line.
; TARGETS: vulkan
; ERROR: `missing` has no body
; ERROR: kernel.cl:7
target triple = "spir64-unknown-unknown"

declare spir_func void @missing()

define spir_kernel void @test() !dbg !3 {
  call spir_func void @missing(), !dbg !4
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "kernel.cl", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "test", file: !1, line: 1, type: !5, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILocation(line: 7, column: 3, scope: !3)
!5 = !DISubroutineType(types: !{null})
