// A sample without a level takes it from the neighbours in a quad, so the group must divide into those.
// ERROR: derivatives need a group that is one row of a multiple of 4, or of even width and height
RWStructuredBuffer<float> Out : register(u0);
Texture2D<float> Picture : register(t1);
SamplerState Smooth : register(s2);

[numthreads(3, 2, 1)] void main() { Out[0] = Picture.Sample(Smooth, 0.5f); }
