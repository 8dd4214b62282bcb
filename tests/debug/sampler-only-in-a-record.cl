// A constant sampler that only a variable record uses still has its value.
// CLANG: -O2
// CHECK: OpConstantSampler %* Clamp 0 Nearest
// CHECK: DebugLocalVariable
// CHECK: DebugValue
void unused(void) {
  const sampler_t sampler = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
}
