// Variables show their true values in a loop with two entries, and after an exit from two loops.
// SHOWS: 13 x = 12 39
// SHOWS: 14 x = 4 13 40
// SHOWS: 14 turns = 0 1 2
// SHOWS: 22 i = 1
// SHOWS: 22 j = 2/?
// CLANG: -O0
// FLAGS: -O1
// EXPECT: 4 13 40 12
kernel void test(global uint *out, global const uint *in) {
  uint x = in[1], turns = 0, i, j;
  if (in[0]) goto second;
first: x += in[0];
second: out[turns] = x;
  x *= 3;
  if (++turns < 3) goto first;
  for (i = 0; i < in[1]; i++)
    for (j = 0; j < in[1]; j++)
      if (i * j == in[0] + 1) goto found;
  return;
found:
  out[3] = 10 * i + j;
}
// On Vulkan the exits share a block, where `j` depends on the path. RenderDoc cannot show that.
// SHOWS: opencl 22 j = 2
// SHOWS: dxil 22 j = 2
