// On DXIL the sizes of `local` arguments are fixed when the kernel is compiled.
// FLAGS: --local-bytes 1024,1024
// ITEMS: 2
// EXPECT: 8 2
kernel void test(global uint *out, global uint *in, local uint *words, local uchar *bytes) {
  uint id = get_local_id(0);
  words[254 + id] = bytes[id] = in[id];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[id] = words[255 - id] + bytes[1 - id];
}
