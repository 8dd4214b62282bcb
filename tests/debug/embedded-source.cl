// `--embed-source` puts this very file in the output.
// FLAGS: --embed-source --debug nonsemantic
// CHECK: OpString "// `--embed-source` puts this very file
// CHECK: DebugSource %* %
kernel void nothing(void) {}
