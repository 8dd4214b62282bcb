// A container holds one entry point.
// TARGETS: dxil
// CLANG: -O2
// FLAGS: --workgroup-size 1,1,1
// ERROR: choose with --entry from `first`, `second`
kernel void first(void) {}
kernel void second(void) {}
