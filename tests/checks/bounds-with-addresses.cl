// A device address has no known size, which is said. The rest is still checked.
kernel void test(global uint *out, global const uint *in) {
  uint own[2] = {in[0], in[1]};
  out[0] = own[in[2]] + own[in[0]];
}
// TARGETS: vulkan
// FLAGS: --check bounds --buffer-addresses
// WARNING: the bounds are not checked here: its pointer may be a device address
// EXPECT: 4
// PRINTS-JUST: addresses.cl:4:12: out of bounds: read of 4 bytes at offset 28 of `own`, which has 8 bytes, *
