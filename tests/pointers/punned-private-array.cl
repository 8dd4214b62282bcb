// One private array is read and written as floats, bytes, vectors and 64-bit words.
// EXPECT: 0x3f800000 0x40007f00 0x40400000 0x40800000 0x40800001 0x40800001 0x40a00000 0x40c03f80
kernel void test(global uint *out, global const uint *in) {
  float4 rows[2] = {(float4)(1, 2, 3, 4), (float4)(in[1])};
  ((uchar *)rows)[in[1] + 1] = 0x7F;
  ((ulong *)rows)[in[0] + 1] += 0x100000001;
  rows[in[0]].zw += rows[0].xy;
  for (uint i = 0; i < 8; i++) out[i] = ((uint *)rows)[i];
}
