// Calls that follow each other share one array, and one that is live around them keeps its own.
// TARGETS: vulkan dxil
// EXPECT: 6 15 24 6 30
uint squares(uint seed, uint pick) {
  uint table[32];
  for (uint i = 0; i < 32; i++) table[(i + pick) & 31] = seed + i * i;
  return table[3 * pick];
}

uint around(uint seed, uint pick) {
  uint table[32];
  for (uint i = 0; i < 32; i++) table[(i + pick) & 31] = seed * i;
  uint sum = 0;
  // Its last use is early in the loop, and the next turn needs it again.
  for (uint turn = 0; turn < 3 * pick; turn++) {
    sum += table[pick + turn];
    sum += squares(0, pick);
  }
  return sum;
}

kernel void test(global uint *out, global const uint *in) {
  out[0] = squares(2, in[0]);
  out[1] = squares(11, in[0]);
  out[2] = around(4, in[0]);
  out[3] = squares(2, in[0]);
  out[4] = around(6, in[0]);
}
