; System values become calls at the first line of the entry, in any letter case and at any width.
; RUN: opt --passes debugify,lower-compute-inputs
; CHECK: define void @main()
; CHECK-NEXT: call i32 @dx.op.groupId.i32(i32 94, i32 0), !dbg
; CHECK-NEXT: trunc i32 * to i16
; CHECK-NEXT: call i32 @dx.op.groupId.i32(i32 94, i32 1), !dbg
; CHECK: call i32 @dx.op.flattenedThreadIdInGroup.i32(i32 96), !dbg
; CHECK-NEXT: call void @use(
define void @main(<2 x i16> %group, i32 %index) {
  call void @use(<2 x i16> %group, i32 %index)
  ret void
}

declare void @use(<2 x i16>, i32)

!dx.fnprops = !{!0}
!dx.typeAnnotations = !{!1}
!0 = !{ptr @main, i32 5, i32 8, i32 1, i32 1}
!1 = !{i32 1, ptr @main, !{!{i32 1, !{}, !{}}, !{i32 0, !{i32 4, !"sv_groupid"}, !{}}, !{i32 0, !{i32 4, !"SV_GroupIndex"}, !{}}}}
