// `--debug lines` keeps functions and lines, and no variable.
// FLAGS: --debug lines
// CHECK-NOT: DebugLocalVariable
// CHECK: DebugFunction
// CHECK-NOT: DebugLocalVariable
// CHECK: OpLine %* 10
// CHECK-NOT: DebugValue
// CHECK-NOT: DebugDeclare
kernel void copy(global uint *out, global const uint *in) {
  uint value = in[0];
  out[0] = value;
}
