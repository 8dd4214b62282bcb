// Products and transposes of matrices, from a buffer and with a varying index.
// EXPECT: 219 282 282 372 54 72 1 16
#include "prelude.hlsli"

typedef matrix<float, 2, 3> float2x3;
typedef matrix<float, 3, 2> float3x2;
typedef matrix<float, 2, 2> float2x2;

RWStructuredBuffer<uint> Out : register(u0);
RWStructuredBuffer<matrix<uint, 2, 3> > In : register(u1);

[numthreads(1, 1, 1)] void main() {
  // Its columns lie one after the other, so its rows are 1 7 13 and 4 10 16.
  float2x3 wide = (float2x3)In[0];
  float3x2 tall = INTRINSIC(transpose)(wide);
  float2x2 square = INTRINSIC(mul)(wide, tall);
  Out[0] = square[0][0];
  Out[1] = square[0][1];
  Out[2] = square[1][0];
  Out[3] = square[1][1];
  float2 column = INTRINSIC(mul)(wide, float3(1, 2, 3));
  Out[4] = column.x;
  Out[5] = column.y;
  uint one = wide[0][0];
  Out[6] = tall[one - 1][0];
  Out[7] = tall[one + 1][one];
}
