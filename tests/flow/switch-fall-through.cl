// Cases fall into each other and into the default, and one continues the loop around the switch.
// ITEMS: 8
// EXPECT: 255 101 131 837 112 77 77 77
kernel void test(global uint *out, global const uint *in) {
  uint id = get_global_id(0), x = 1;
  for (uint i = 0; i < in[0] + 1; i++) {
    switch (id + i) {
      case 0: x += in[1];
      case 4: x *= in[2];
      default: x += 100; if (x & 1) break;
      case 2: x ^= in[3]; break;
      case 5: continue;
      case 6: case 7: out[id] = 77; return;
    }
    x += 5;
  }
  out[id] = x;
}
