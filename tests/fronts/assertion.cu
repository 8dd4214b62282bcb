// A failed assertion prints its message, and ends its work-item. So does a function that prints and never returns.
// ITEMS: 3
// EXPECT: 1 1 1 2
// PRINTS: assertion.cu:21: test: block: [0,0,0], thread: [1,0,0] Assertion `item % 2 == 0` failed.
// PRINTS: gave up on 2
#include "checks.h"

extern "C" [[noreturn]] __device__ void __assertfail(const char *, const char *, uint, const char *, ulong);
#define assert(truth) ((truth) ? (void)0 : __assertfail(#truth, __FILE__, __LINE__, __func__, 1))

[[noreturn]] __device__ __attribute__((noinline)) void give_up(uint item) {
  printf("gave up on %u\n", item);
  __builtin_trap();
}

KERNEL {
  uint item = threadIdx.x;
  out[item] = 1;
  assert(in[item] != 0);
  // Only the first work-item gets to the end.
  assert(item % 2 == 0);
  if (item == 2)
    give_up(item);
  out[3 + item] = 2;
}
