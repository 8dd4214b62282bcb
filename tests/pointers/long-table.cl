// More members than one SPIR-V instruction can hold.
// CLANG: -O2
// TARGETS: opencl
// EXPECT: 9
constant uchar table[70000] = {[0 ... 69998] = 3, 9};

kernel void test(global uint *out, global uint *in) { out[0] = table[69998 + in[0]]; }
