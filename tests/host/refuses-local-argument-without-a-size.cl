// Direct3D cannot size shared memory at launch.
// TARGETS: dxil
// FLAGS: --workgroup-size=1,1,1
// ERROR: --local-bytes
kernel void test(global uint *out, local uint *words) { *out = words[*out]; }
