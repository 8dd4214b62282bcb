// FLAGS: --watch totla
// ERROR: there is no variable `totla` to watch; the nearest names are `total`,
kernel void test(global uint *out, global const uint *in) {
  uint total = in[0] + in[1];
  out[0] = total;
}
