// A vector of bytes that straddles two words leaves the rest of both alone.
// EXPECT: 0x00111111 0x22000007
kernel void test(global uint *out, global const uint *in) {
  out[0] = 0x11111111;
  out[1] = 0x22222222;
  vstore4(vload4(0, (global const uchar *)in + 6 + in[0]), 0, (global uchar *)out + 2 + in[0]);
}
