// DXIL has no textures yet.
// TARGETS: dxil
// CLANG: -O2
// ERROR: is not supported on DXIL
Texture2D<vector<float, 4>> Picture : register(t0);
RWStructuredBuffer<float> Out : register(u0);

[numthreads(1, 1, 1)] void main() { Out[0] = Picture.Load(vector<int, 3>(0, 0, 0)).x; }
