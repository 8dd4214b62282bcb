// Classes, bit fields and shared variables are watched in CUDA, and memory that is sized at launch is checked.
#include "../../examples/cuda/prelude.h"
struct Base { int depth : 4; uint width : 9; };
struct Shape : Base { float scale; };
extern __shared__ uint rows[];
extern "C" __global__ void test(uint *out, const uint *in) {
  __shared__ uint flag;
  Shape shape = {{-(int)in[0], in[2]}, 0.5f};
  flag = shape.width;
  rows[in[0] + 255] = 1;
  out[0] = flag;
}
// FLAGS: --check bounds,nan --watch shape,flag --local-bytes 1024
// CLANG: -O0
// EXPECT: 7
// PRINTS-JUST: cuda.cu:8: shape = {<Base> = {depth = -1, width = 7}, scale = 0.5}
// PRINTS-JUST: cuda.cu:9: flag = 7
// PRINTS-JUST: cuda.cu:10:21: out of bounds: write of 4 bytes at offset 1024 of `rows`, which has 1024 bytes, *
