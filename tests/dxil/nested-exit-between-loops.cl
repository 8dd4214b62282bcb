// A loop that is left from inside two selections, between inner loops, survives translation for Vulkan.
// EXPECT: 1002 19
static uint search(global const uint *in, uint *steps) {
  uint i = 0, j = 0;
  for (uint round = 0; round < in[2]; round++) {
    do {
    } while (++i < 3 && in[i] < 100);
    switch (in[round] & 7) {
      case 7:
        if (round > 0 && i > 4) return 1000 + round;
    }
    do {
      *steps += in[j];
      if (j > 8 && round == 1) return 2000;
    } while (++j < 2 && round < 5);
  }
  return 3000;
}

kernel void test(global uint *out, global const uint *in) {
  uint steps = 7;
  out[0] = search(in, &steps);
  out[1] = steps;
}
