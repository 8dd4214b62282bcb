; A declare becomes a value at each store and at each phi. A volatile slot stays.
; RUN: opt --passes mem2reg
; CHECK-NOT: %x = alloca
; CHECK: %watched = alloca i32
; CHECK-NEXT: #dbg_value(i32 1,
; CHECK: #dbg_value(i32 %a,
; CHECK: %last = phi i32
; CHECK-NEXT: #dbg_value(i32 %last,
; CHECK-NEXT: store volatile i32 %last, ptr %watched
define void @f(i1 %flag, i32 %a) !dbg !5 {
entry:
  %x = alloca i32
  %watched = alloca i32
    #dbg_declare(ptr %x, !6, !DIExpression(), !7)
  store i32 1, ptr %x
  br i1 %flag, label %set, label %join
set:
  store i32 %a, ptr %x
  br label %join
join:
  %last = load i32, ptr %x
  store volatile i32 %last, ptr %watched
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "/src")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!4 = !DISubroutineType(types: !{null})
!5 = distinct !DISubprogram(name: "f", file: !1, line: 1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!6 = !DILocalVariable(name: "x", scope: !5, file: !1, line: 2, type: !3)
!7 = !DILocation(line: 2, scope: !5)
