// DXIL has no images yet.
// TARGETS: dxil
// CLANG: -O2
// FLAGS: --workgroup-size 1,1,1
// ERROR: argument 0 is an image or a sampler, which is not supported on DXIL
kernel void test(read_only image2d_t image) {}
