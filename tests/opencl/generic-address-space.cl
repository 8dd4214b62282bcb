// One function serves private, local and global memory, and can cast back out of the generic space.
// TARGETS: opencl
// CLANG: -cl-std=CL2.0
// CHECK: OpGenericCastToPtrExplicit %* CrossWorkgroup
// EXPECT: 4 1 42 5
global uint counter = 3;

__attribute__((noinline)) uint visit(uint *cell) {
  return *cell == 2 ? 40 + *to_global(cell) : *cell;
}

kernel void test(global uint *out, global const uint *in) {
  uint own = in[1];
  local uint shared;
  shared = in[0];
  out[3] = 2;
  out[0] = visit(&own);
  out[1] = visit(&shared);
  out[2] = visit(out + 3);
  out[3] += counter;
}
