// A vector of bytes that fills its words is moved as those, with no atomic operation.
// TARGETS: dxil
// CLANG: -O2
// EXPECT: 0 0x01010105 0x0808 0x010b
// CHECK-NOT: atomic
kernel void test(global uchar4 *out, global const uchar4 *in) {
  uint one = in[0].x;
  out[one] = in[one] + (uchar)1;
  vstore4(vload4(one, (global const ushort *)in) + (ushort4)(0x801, 0, 0x101, 0), one, (global ushort *)out);
}
