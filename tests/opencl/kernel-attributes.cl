// The attributes of a kernel and of its arguments, the arguments' names, and loop hints carry over.
// CLANG: -cl-kernel-arg-info -O0
// CHECK: OpExecutionMode %* LocalSize 8 4 2
// CHECK: OpExecutionMode %* LocalSizeHint 2 2 1
// CHECK: OpExecutionMode %* VecTypeHint 262149
// CHECK: OpName %* "results"
// CHECK: OpName %* "range"
// CHECK: FuncParamAttr NoAlias
// CHECK: FuncParamAttr ByVal
// CHECK: FuncParamAttr Sext
// CHECK: FuncParamAttr Zext
// CHECK: OpLoopMerge %* DontUnroll
// CHECK: OpLoopMerge %* PartialCount 4
typedef struct { int first, last; } Range;

__attribute__((reqd_work_group_size(8, 4, 2), work_group_size_hint(2, 2, 1), vec_type_hint(float4)))
kernel void fill(global int *restrict results, Range range, char low, ushort high) {
#pragma nounroll
  for (int i = range.first; i < range.last; i++)
    results[i] = low;
#pragma unroll 4
  for (int i = 0; i < range.first; i++)
    results[i] = high;
}
