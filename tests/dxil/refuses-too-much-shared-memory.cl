// A group shares at most 32 KiB.
// TARGETS: dxil
// CLANG: -O2
// FLAGS: --workgroup-size 1,1,1
// ERROR: 40000 bytes of shared memory are past
kernel void test(global uint *out) {
  local uint tile[10000];
  tile[out[0]] = 1;
  out[0] = tile[out[1]];
}
