// Of 64 work-items that each stray 20 times at one place, three reports are left.
kernel void test(global uint *out, global const uint *in) {
  for (uint turn = 0; turn < 2 * in[3]; turn++)
    out[64 + turn * turn + get_global_id(0)] = turn;
  out[0] = 1;
}
// FLAGS: --check bounds
// ITEMS: 64
// EXPECT: 1
// PRINTS-JUST: thrice.cl:4:46: out of bounds*
// PRINTS-JUST: thrice.cl:4:46: out of bounds*
// PRINTS-JUST: thrice.cl:4:46: out of bounds*
