// Unless it optimises, Clang gives a C99 `inline` function no body.
// CLANG: -O0
// WARNING: `twice` has no body, * make it `static` too, or give Clang -fgnu89-inline
inline uint twice(uint x) { return 2 * x; }
kernel void test(global uint *out) { out[0] = twice(out[1]); }
