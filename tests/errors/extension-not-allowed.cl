// A construct that needs an extension names it, with the function and the source line.
// CLANG: -Xclang -cl-ext=+cl_intel_subgroups -cl-std=CL2.0 -O2
// ERROR: SPV_INTEL_subgroups*in function `rotate_lanes` at *extension-not-allowed.cl:7
uint __attribute__((overloadable)) intel_sub_group_shuffle(uint, uint);

kernel void rotate_lanes(global uint *out) {
  out[0] = intel_sub_group_shuffle(out[1], 1u);
}
