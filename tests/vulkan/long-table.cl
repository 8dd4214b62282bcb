// More members than one SPIR-V instruction can hold. lavapipe takes too long over such a table, so it is not run.
// CLANG: -O2
// TARGETS: vulkan
// CHECK: OpConstantComposite
// CHECK: OpConstantComposite
constant uint table[70000] = {[0 ... 69998] = 3, 9};

kernel void test(global uint *out) { out[0] = table[out[1]]; }
