// The source goes into the ILDB part on request.
// TARGETS: dxil
// CLANG: -O2
// FLAGS: --embed-source
// EXPECT: 1
// CHECK: !dx.source.contents =
// CHECK: embedded-source.cl", !"// The source goes into
kernel void test(global uint *out, global const uint *in) { *out = *in; }
