// Neighbouring bytes and shorts, each written by another work-item, all arrive.
// ITEMS: 16
// EXPECT: 0xa070401 0x1613100d 0x221f1c19 0x2e2b2825 0x898c8f92 0x7d808386 0x7174777a 0x65686b6e 0xfa003e8 0x27101b58 0x3e8032c8 0x55f04a38
kernel void test(global uint *out, global const uint *in) {
  local uint tile[8];
  uint id = get_local_id(0);
  ((global uchar *)out)[id] = in[id];
  ((local uchar *)tile)[15 - id] = in[id] + 100;
  if (id < 8) ((local ushort *)tile)[8 + id] = in[id] * 1000;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (id < 8) out[4 + id] = tile[id];
}
