// A generic pointer that may lead to three kinds of memory knows which. Intel's CPU runtime does not.
// CLANG: -cl-std=CL2.0
// TARGETS: vulkan dxil
// EXPECT: 4 2 1 111
kernel void test(global uint *out, global uint *in) {
  local uint shared;
  uint own = 100;
  shared = 10;
  uint *all[] = {&own, &shared, in};
  for (uint i = 0; i < in[1] - 1; i++) {
    out[i] = 4 * (to_private(all[i]) != 0) + 2 * (to_local(all[i]) != 0) + (to_global(all[i]) != 0);
    out[3] += *all[i];
  }
}
