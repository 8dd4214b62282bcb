// A vector that is split into scalars is described piece by piece.
// TARGETS: dxil
// CLANG: -O2
// EXPECT: 4 16 49 100
// SHOWS: 11 given = 1,4,7,10
// SHOWS: 12 square = 4,16,49,100
// CHECK: DIExpression(DW_OP_bit_piece, 96, 32)
kernel void test(global uint *out, global const uint *in) {
  uint4 given = *(global const uint4 *)in;
  uint4 square;
  square = given * (uint4)(given.y, given.yzw);
  *(global uint4 *)out = square;
}
