// FLAGS: --watch watch-refuses-idle-line.cl:6
// CLANG: -O0
// ERROR: no watched variable changes at watch-refuses-idle-line.cl:6; some do at *line.cl:5
kernel void test(global uint *out, global const uint *in) {
  uint total = in[0] + in[1];
  out[0] = total;
}
