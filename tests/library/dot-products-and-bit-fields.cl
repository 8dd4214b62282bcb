// Integer dot products, and bit fields that are empty or as wide as their base.
// TARGETS: vulkan dxil
// CLANG: -cl-std=CL3.0 -Xclang -cl-ext=+all
// EXPECT: 65039 0xffffff0f 0x7fffffff 0xffffffff 0xfffffff8 0x56 0x12345678 0 0x1234ab78 0x80000000
kernel void test(global uint *out, global const uint *in) {
  uint one = in[0], bytes = 0xff010203 * one, word = 0x12345678 * one;
  out[0] = dot(as_uchar4(bytes), as_uchar4(bytes));
  out[1] = dot_4x8packed_su_int(bytes, bytes);
  out[2] = dot_acc_sat_4x8packed_ss_int(bytes, bytes, INT_MAX - 3);
  out[3] = dot_acc_sat(as_uchar4(bytes), as_uchar4(bytes), UINT_MAX - 3);
  out[4] = bitfield_extract_signed(word, 0, 4 * one);
  out[5] = bitfield_extract_unsigned(word, 8, 8 * one);
  out[6] = bitfield_extract_unsigned(word, 0, 32 * one);
  out[7] = bitfield_extract_signed(word, 32 * one, one - 1);
  out[8] = bitfield_insert(word, 0xcab * one, 8, 8);
  out[9] = bit_reverse(one);
}
