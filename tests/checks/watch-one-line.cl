// A line leaves only the changes that are made on it, though they undo those of another.
kernel void test(global uint *out, global const uint *in) {
  uint level = 0;
  for (uint turn = 0; turn < 2; turn++) {
    level = in[1];
    *(in[0] ? &level : &turn) += in[2];
  }
  out[0] = level;
}
// FLAGS: --watch watch-one-line.cl:5
// CLANG: -O0
// EXPECT: 11
// PRINTS-JUST: line.cl:5: level = 4
// PRINTS-JUST: line.cl:5: level = 4
