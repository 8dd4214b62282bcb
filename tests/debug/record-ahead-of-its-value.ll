; A record may name a value before its definition. That changes no code, and shows the value only once it is there.
; EXPECT: 8 3
; SHOWS: 2 late = ?
; SHOWS: 4 late = 8
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) !dbg !4 {
    #dbg_declare(ptr %second, !11, !DIExpression(), !20)
    #dbg_value(i32 %twice, !10, !DIExpression(), !20)
  %first = alloca [2 x i32], align 4
  %second = alloca [2 x float], align 4
  %one = load i32, ptr addrspace(1) %in, align 4, !dbg !20
  %integer = getelementptr [2 x i32], ptr %first, i32 0, i32 %one, !dbg !20
  %real = getelementptr [2 x float], ptr %second, i32 0, i32 %one, !dbg !20
  store i32 4, ptr %integer, align 4, !dbg !20
  store float 3.0, ptr %real, align 4, !dbg !20
  %four = load i32, ptr %integer, align 4, !dbg !21
  %twice = add i32 %four, %four, !dbg !21
    #dbg_value(i32 %twice, !10, !DIExpression(), !21)
  store i32 %twice, ptr addrspace(1) %out, align 4, !dbg !22
  %three = load float, ptr %real, align 4, !dbg !22
  %whole = fptoui float %three to i32, !dbg !22
  %next = getelementptr i32, ptr addrspace(1) %out, i32 1, !dbg !22
  store i32 %whole, ptr addrspace(1) %next, align 4, !dbg !22
  ret void, !dbg !22
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "k.cl", directory: "/nowhere")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!4 = distinct !DISubprogram(name: "test", file: !1, line: 1, type: !DISubroutineType(types: !{null}), spFlags: DISPFlagDefinition, unit: !0)
!5 = !DIBasicType(name: "uint", size: 32, encoding: DW_ATE_unsigned)
!6 = !DIBasicType(name: "float", size: 32, encoding: DW_ATE_float)
!7 = !DICompositeType(tag: DW_TAG_array_type, baseType: !6, size: 64, elements: !{!DISubrange(count: 2)})
!10 = !DILocalVariable(name: "late", scope: !4, file: !1, line: 1, type: !5)
!11 = !DILocalVariable(name: "second", scope: !4, file: !1, line: 1, type: !7)
!20 = !DILocation(line: 2, scope: !4)
!21 = !DILocation(line: 3, scope: !4)
!22 = !DILocation(line: 4, scope: !4)
