// The members of a packed struct straddle words, in a buffer and in private memory.
// EXPECT: 0 0x33221200 0x77665544 136 0x33440500 0x22111132 0x66554433 34935 16592
typedef struct __attribute__((packed)) { uchar tag; uint word; ulong wide; float real; } Packed;

kernel void test(global uint *out, global const uint *in) {
  global Packed *records = (global Packed *)out;
  Packed own[2] = {{1, 2, 3, 4.0f}, {5, 0x11223344, 0x8877665544332211, 6.5f}};
  own[in[0]].word += ((global const Packed *)in)[in[0]].word;
  records[in[0]] = own[in[0]];
  records[0].wide = own[in[0]].wide + 1;
}
