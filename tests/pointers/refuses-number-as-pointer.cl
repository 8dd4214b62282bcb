// Another pointer has become an integer, and still this number leads to no buffer.
// TARGETS: vulkan dxil
// FLAGS: --workgroup-size=1,1,1
// ERROR: --buffer-addresses
// ERROR: refuses-number-as-pointer.cl:7
kernel void test(global uint *out, ulong number) {
  if ((ulong)out % 16 == 0) *(global uint *)number = 7;
}
