; A semantic that a compute shader cannot have is named.
; RUN: opt --passes lower-compute-inputs
; ERROR: parameter 1 has the semantic `SV_VertexID`
define void @main(i32 %vertex) {
  ret void
}

!dx.fnprops = !{!0}
!dx.typeAnnotations = !{!1}
!0 = !{ptr @main, i32 5, i32 8, i32 1, i32 1}
!1 = !{i32 1, ptr @main, !{!{i32 1, !{}, !{}}, !{i32 0, !{i32 4, !"SV_VertexID"}, !{}}}}
