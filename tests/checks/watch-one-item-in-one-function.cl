// Only the chosen work-item prints, and only the named function's variable.
static uint add(uint sum, uint more) { return sum + more; }
static uint total(global const uint *in, uint count) {
  uint sum = 0;
  #pragma nounroll
  for (uint at = 0; at < count; at++)
    sum = add(sum, in[at]);
  return sum;
}
kernel void test(global uint *out, global const uint *in) {
  uint sum = total(in, get_global_id(0) + 1);
  out[get_global_id(0)] = sum;
}
// FLAGS: --watch total::sum --watch-item 2,0,0
// ITEMS: 4
// EXPECT: 1 5 12 22
// PRINTS-JUST: function.cl:*: sum = 0
// PRINTS-JUST: function.cl:*: sum = 1
// PRINTS-JUST: function.cl:*: sum = 5
// PRINTS-JUST: function.cl:*: sum = 12
