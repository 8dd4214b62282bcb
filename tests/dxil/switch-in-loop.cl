// A switch becomes a search, also where cases share a target or leave the loop around it.
// TARGETS: dxil
// EXPECT: 1223 6
// CHECK-NOT: switch i32
kernel void test(global uint *out, global const uint *in) {
  uint sum = 0, i = 0;
  for (;; i++) {
    switch (in[i] - 5) {
      case -4: sum += 1; continue;
      case -1: case 5: sum += 10; break;
      case 2: sum += 200;
      case 11: sum += 1; break;
      case 14: goto done;
      case 99: sum = 0; break;
      default: sum += 1000;
    }
  }
done:
  out[0] = sum, out[1] = i;
}
