// A construct that needs a later SPIR-V than is allowed says which.
// CLANG: -cl-std=CL2.0 -O2
// FLAGS: --spirv-version 1.2
// ERROR: needs SPIR-V 1.3, but the highest version allowed is 1.2*version-too-low.cl:6
kernel void vote(global uint *out) {
  out[0] = sub_group_elect();
}
