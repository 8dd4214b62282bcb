// A block is called by name, so its literal needs no function pointer.
// TARGETS: opencl
// CLANG: -cl-std=CL2.0
// EXPECT: 28
kernel void test(global uint *out, global const uint *in) {
  uint factor = in[1];
  uint (^scale)(uint) = ^(uint value) { return value * factor; };
  out[0] = scale(in[2]);
}
