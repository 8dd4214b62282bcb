// Halves are stored with each rounding, through overflow and subnormals, and loaded back exactly.
// TARGETS: vulkan dxil
// FLAGS: --portable-halves
// EXPECT: 0xfc003c00 0xb5550001 0xfbff3c00 0xb5550000 0xfbff3c01 0xb5550001 0xfc003c00 0xb5560000 0x3f802000 0xc77fe000 0x33800000 0xbeaaa000 0x3f800000 0xff800000
kernel void test(global uint *out, global const uint *in) {
  float4 x = (float4)(1.00048828125f, -70000, 3e-8f, -0.3333f) * in[0];
  global half *halves = (global half *)out;
  vstore_half4(x, 0, halves);
  vstore_half4_rtz(x, 1, halves);
  vstore_half4_rtp(x, 2, halves);
  vstore_half4_rtn(x, 3, halves);
  vstore4(as_uint4(vload_half4(2, halves)), 2, out);
  vstore3(as_uint3(vloada_half3(3, halves)), 4, out);
}
