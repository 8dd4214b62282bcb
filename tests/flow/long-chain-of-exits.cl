// More conditions in a row than are ever nested still all lead to one shared exit.
// ITEMS: 4
// TARGETS: vulkan
// EXPECT: 1 101 1 1
#define STEP x += in[x & 1]; if (x % 1024 == 100 * id + 1) goto found;
#define TEN(step) step step step step step step step step step step
kernel void test(global uint *out, global const uint *in) {
  uint id = get_global_id(0), x = id;
  TEN(TEN(STEP STEP))
  x = 1;
  found: out[id] = x;
}
