// C's formats, with strings that are chosen at run time and passed through calls.
// FRONTS: cuda hip hip-amd-spirv hip-spirv
// EXPECT: 0
// PRINTS: -4 17179869184 ff 0.25 100% [even ] x
// PRINTS: small 1 2 3 4 5 6 7 8
// PRINTS: first
// PRINTS: second
// PRINTS: left 4
#include "checks.h"

__device__ __attribute__((noinline)) void say(const char *word) { printf("%s\n", word); }

KERNEL {
  printf("%d %llu %hhx %.2f 100%% [%-5s] %c\n", -(int)in[1], (unsigned long long)in[1] << 32, 255, 1.0f / in[1], in[1] % 2 ? "odd" : "even", 'x');
  printf(in[0] > 9 ? "large\n" : "small %u %u %u %u %u %u %u %u\n", in[0], 2, 3, 4, 5, 6, 7, 8);
  say("first");
  say("second");
  // An optimiser merges the ends of these.
  if (in[0] == 1)
    printf("left %u\n", in[1]);
  else
    printf("right %u %u\n", in[2], in[3]);
}
