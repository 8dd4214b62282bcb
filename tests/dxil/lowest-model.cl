// Bytes and shorts are done in words, so they need no later model and no optional feature.
// TARGETS: dxil
// CLANG: -O2
// EXPECT: 0xFFFC0700
// CHECK-NOT: i16 %
// CHECK: !{!"cs", i32 6, i32 0}
kernel void test(global short *out, global const uchar *in) {
  out[1] = -in[4];
  ((global uchar *)out)[1] = in[8];
}
