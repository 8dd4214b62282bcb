; A kernel with opaque pointers calls into a module with typed ones. Each keeps its own `helper` and its debug info,
; the plain `choice` beats the weak one, and the callee changes only its copy of the pair.
; LINK: typed-library.part
; EXPECT: 1074 4 2 100 8
; SHOWS: 22 scaled = 70
; SHOWS: 4 weight = 1074
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-G1"
target triple = "spir64"

%struct.Pair = type { i32, i32 }

@factors = external addrspace(2) constant [0 x i32]

declare spir_func i32 @weigh(ptr byval(%struct.Pair))

define weak spir_func i32 @choice() {
  ret i32 1
}

define internal spir_func i32 @helper(i32 %x) {
  %twice = mul i32 %x, 2
  ret i32 %twice
}

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) !dbg !3 {
  %pair = alloca %struct.Pair
  %from = getelementptr i32, ptr addrspace(1) %in, i64 1, !dbg !7
  %read = load %struct.Pair, ptr addrspace(1) %from, !dbg !7
  store %struct.Pair %read, ptr %pair, !dbg !7
  %weight = call spir_func i32 @weigh(ptr byval(%struct.Pair) %pair), !dbg !8
    #dbg_value(i32 %weight, !5, !DIExpression(), !8)
  store i32 %weight, ptr addrspace(1) %out, !dbg !9
  %low = load i32, ptr %pair, !dbg !10
  %choice = call spir_func i32 @choice(), !dbg !10
  %factor = load i32, ptr addrspace(2) getelementptr (i32, ptr addrspace(2) @factors, i64 1), !dbg !10
  %twice = call spir_func i32 @helper(i32 %low), !dbg !10
  %out.1 = getelementptr i32, ptr addrspace(1) %out, i64 1, !dbg !10
  store i32 %low, ptr addrspace(1) %out.1, !dbg !10
  %out.2 = getelementptr i32, ptr addrspace(1) %out, i64 2, !dbg !10
  store i32 %choice, ptr addrspace(1) %out.2, !dbg !10
  %out.3 = getelementptr i32, ptr addrspace(1) %out, i64 3, !dbg !10
  store i32 %factor, ptr addrspace(1) %out.3, !dbg !10
  %out.4 = getelementptr i32, ptr addrspace(1) %out, i64 4, !dbg !10
  store i32 %twice, ptr addrspace(1) %out.4, !dbg !10
  ret void, !dbg !10
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !11}
!0 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "kernel.cl", directory: "/src")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "test", file: !1, line: 1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DISubroutineType(types: !{null})
!5 = !DILocalVariable(name: "weight", scope: !3, file: !1, line: 3, type: !6)
!6 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!7 = !DILocation(line: 2, scope: !3)
!8 = !DILocation(line: 3, scope: !3)
!9 = !DILocation(line: 4, scope: !3)
!10 = !DILocation(line: 5, scope: !3)
!11 = !{i32 7, !"Dwarf Version", i32 5}
