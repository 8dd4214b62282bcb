; The members of a split struct become fragments of its variable, also through a copy.
; RUN: opt --passes debugify,sroa
; CHECK-NOT: alloca
; CHECK: #dbg_value(i32 %a, *, !DIExpression(DW_OP_LLVM_fragment, 0, 32)
; CHECK: #dbg_value(float %b, *, !DIExpression(DW_OP_LLVM_fragment, 32, 32)
; CHECK: #dbg_value(float %b, *, !DIExpression(DW_OP_LLVM_fragment, 32, 32)
; CHECK: ret float %b
define float @f(i32 %a, float %b) {
  %pair = alloca { i32, float }
  %copy = alloca { i32, float }
  store i32 %a, ptr %pair
  %second = getelementptr { i32, float }, ptr %pair, i32 0, i32 1
  store float %b, ptr %second
  call void @llvm.memcpy.p0.p0.i32(ptr %copy, ptr %pair, i32 8, i1 false)
  %copied = getelementptr i8, ptr %copy, i32 4
  %result = load float, ptr %copied
  ret float %result
}

declare void @llvm.memcpy.p0.p0.i32(ptr, ptr, i32, i1)
