// A later shader model has its own operations for handles and buffers.
// TARGETS: dxil
// CLANG: -O2
// FLAGS: --shader-model 6.8
// EXPECT: 4 7
// CHECK: @dx.op.createHandleFromBinding(i32 217
// CHECK: @dx.op.rawBufferLoad.i32(i32 139, * i8 3, i32 4)
// CHECK: !{!"cs", i32 6, i32 8}
kernel void test(global uint2 *out, global const uint2 *in) { *out = *in + 3; }
