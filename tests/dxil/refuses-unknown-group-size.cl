// The size of the group is part of a DXIL shader.
// TARGETS: dxil
// CLANG: -O2
// ERROR: DXIL needs the size of the work-group
kernel void test(void) {}
