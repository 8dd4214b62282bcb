// Sums, differences and comparisons of addresses come out as in flat memory, also before an object's start.
// EXPECT: 0xFFFFFFFB 1 13 1 1 0 10
kernel void test(global uint *out, global uint *in) {
  volatile ulong kept = (ulong)(in - 5 * in[0]);
  global uint *before = (global uint *)kept;
  out[0] = before - in;
  out[1] = before < in;
  out[2] = before[9];
  // The sum carries out of the low word and back.
  kept = (ulong)in + 0xFFFFFFF0;
  out[3] = *(global uint *)(kept - 0xFFFFFFF0);
  out[4] = kept > (ulong)in;
  out[5] = (ulong)in == (ulong)out;
  kept = (ulong)(in + 3) | 1;
  out[6] = *(global uint *)(kept & ~1ul);
}
