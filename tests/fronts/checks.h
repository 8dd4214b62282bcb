// For kernels that check themselves. `out[0]` counts the checks that held, and the next words are the lines of those
// that did not.
#include "../../examples/cuda/prelude.h"
typedef unsigned long ulong;
typedef unsigned short ushort;

#define KERNEL extern "C" __global__ void test(uint *out, uint *in)
#define HOLDS(truth) ((truth) ? (void)atomicAdd(out, 1) : (void)(out[1 + __LINE__ % 63] = __LINE__))
// A value that no compiler knows, since `in[0]` is 1.
#define HIDE(x) ((decltype(x))((x) * (int)in[0]))
// The result of a piece of assembly, whose operands are words unless they say otherwise.
#define ASM(type, constraint, text, ...) ({ type result; asm volatile(text : constraint(result) : __VA_ARGS__); result; })
#define R(x) "r"(HIDE((uint)(x)))
#define L(x) "l"(HIDE((ulong)(x)))
#define F(x) "f"(HIDE((float)(x)))
#define D(x) "d"(HIDE((double)(x)))
#define H(x) "h"(HIDE((ushort)(x)))
#define WORD(text, ...) ASM(uint, "=r", text, __VA_ARGS__)
#define LONG(text, ...) ASM(ulong, "=l", text, __VA_ARGS__)
#define FLOAT(text, ...) ASM(float, "=f", text, __VA_ARGS__)
#define HALF(text, ...) ASM(ushort, "=h", text, __VA_ARGS__)
#define ONE(opcode, a) WORD(opcode " %0, %1;", R(a))
#define TWO(opcode, a, b) WORD(opcode " %0, %1, %2;", R(a), R(b))
#define THREE(opcode, a, b, c) WORD(opcode " %0, %1, %2, %3;", R(a), R(b), R(c))
