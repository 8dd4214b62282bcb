// A group has at most 1024 threads.
// TARGETS: dxil
// CLANG: -O2
// FLAGS: --workgroup-size 64,32,1
// ERROR: a group of 64x32x1 is past
kernel void test(void) {}
