// A table of functions lies in a flat space too.
// FRONTS: cuda hip
// EXPECT: 16 8
#include "checks.h"

struct Shape { __device__ virtual uint of(uint side) const = 0; };
struct Square : Shape { __device__ uint of(uint side) const override { return side * side; } };
struct Domino : Shape { __device__ uint of(uint side) const override { return 2 * side; } };

KERNEL {
  Square square;
  Domino domino;
  for (uint turn = 0; turn < 2; turn++)
    out[turn] = (turn < in[0] ? (Shape &)square : domino).of(in[1]);
}
