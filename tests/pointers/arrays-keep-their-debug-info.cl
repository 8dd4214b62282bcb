// A private array that is indexed at run time, a vector and a struct stay on show, in memory.
// SHOWS: 15 grid = 1,2,3,11
// SHOWS: 15 pair = 4,1.5f
// SHOWS: 15 lanes = 5,11
// CLANG: -O0
// EXPECT: 15
typedef struct { uint count; float share; } Pair;

kernel void test(global uint *out, global const uint *in) {
  uint grid[2][2] = {{1, 2}, {3, 4}};
  Pair pair = {in[1], 1.5f};
  uint2 lanes = (uint2)(5, 6);
  grid[in[0]][1] += in[2];
  lanes.y = grid[1][in[0]];
  out[0] = lanes.y + pair.count;
}
