// With device addresses, a pointer survives in a buffer and as a number, and may still be private or shared.
// CLANG: -cl-std=CL2.0
// TARGETS: vulkan
// FLAGS: --buffer-addresses
// EXPECT: 10 13 111 2 0x0700
kernel void test(global uint *out, global uint *in) {
  global uint *global volatile *kept = (global uint *global volatile *)(out + 8);
  *kept = in + 3;
  out[0] = **kept;
  out[1] = *(global uint *)(*(global volatile ulong *)kept + 4);
  local uint shared;
  uint own = 100;
  shared = 1;
  uint *all[] = {&own, &shared, *kept};
  for (uint i = 0; i < in[1] - 1; i++) out[2] += *all[i];
  *kept = out + 3;
  atomic_add(*kept, 2);
  ((global uchar *)*kept)[5] = 7;
  *kept = 0;
}
