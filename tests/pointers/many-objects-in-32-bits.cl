// With 32-bit pointers, the last of many objects is no more null than the first.
// CLANG: --target=spir
// TARGETS: vulkan dxil
// EXPECT: 0 3160
#define TEN(each, n) each(n##0) each(n##1) each(n##2) each(n##3) each(n##4) each(n##5) each(n##6) each(n##7) each(n##8) each(n##9)
#define ALL(each) TEN(each, 1) TEN(each, 2) TEN(each, 3) TEN(each, 4) TEN(each, 5) TEN(each, 6) TEN(each, 7) TEN(each, 8)
#define DECLARE(n) uint object##n = n - 10;
#define POINT(n) &object##n,

kernel void test(global uint *out, global uint *in) {
  ALL(DECLARE)
  private uint *volatile all[] = {ALL(POINT)};
  for (uint i = 0; i < 80 * in[0]; i++) {
    out[0] += all[i] == 0;
    out[1] += *all[i];
  }
}
