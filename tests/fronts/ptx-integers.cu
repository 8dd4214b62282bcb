// PTX's integer instructions, at the edges where they differ from C's operators.
// EXPECT: 38
#include "checks.h"

KERNEL {
  HOLDS(TWO("add.sat.s32", 0x7FFFFFF0, 99) == 0x7FFFFFFF);
  HOLDS(TWO("mul.hi.s32", -2, 3) == ~0u);
  HOLDS(TWO("mul.hi.u32", -2, 3) == 2);
  HOLDS(LONG("mad.wide.s32 %0, %1, %2, %3;", R(-2), R(3), L(1)) == -5ul);
  HOLDS(TWO("mul24.lo.s32", 0x7FFFFFFF, 5) == -5u);
  HOLDS(TWO("mul24.hi.u32", 0xFFFFFF, 0x10000) == 0xFFFFFF);
  HOLDS(TWO("div.s32", -7, 2) == -3u && TWO("rem.u32", 7, 4) == 3);
  HOLDS(THREE("sad.s32", -3, 4, 10) == 17);
  HOLDS(TWO("min.s16x2", 0x0001FFFF, 0x00020003) == 0x0001FFFF && TWO("max.s32.relu", -4, -5) == 0);
  HOLDS(THREE("dp4a.s32.u32", 0xFF020304, 0x80010101, 1000) == 881);
  HOLDS(THREE("dp2a.hi.u32.s32", 0x00020003, 0xFF040000, 0) == 10);

  HOLDS(TWO("shl.b32", 1, 32) == 0 && TWO("shr.u32", -1, 40) == 0 && TWO("shr.s32", -8, 40) == ~0u);
  HOLDS(THREE("shf.l.wrap.b32", 0x80000000, 1, 33) == 3 && THREE("shf.r.clamp.b32", 5, 6, 99) == 6);
  HOLDS(THREE("bfe.u32", 0xABCD1234, 12, 8) == 0xD1 && THREE("bfe.u32", -1, 28, 8) == 15 && THREE("bfe.u32", -1, 0, 32) == ~0u);
  HOLDS(THREE("bfe.s32", 0x80, 4, 4) == -8u && THREE("bfe.s32", -1, 4, 0) == 0 && THREE("bfe.s32", 0x80000000, 40, 4) == ~0u);
  HOLDS(WORD("bfi.b32 %0, %1, %2, %3, %4;", R(0xFF), R(0x12345678), R(28), R(8)) == 0xF2345678);
  HOLDS(ONE("bfind.u32", 0x50) == 6 && ONE("bfind.s32", -1) == ~0u && ONE("bfind.shiftamt.s32", -3) == 30);
  HOLDS(ONE("brev.b32", 6) == 0x60000000 && ONE("clz.b32", 0) == 32 && WORD("popc.b64 %0, %1;", L(-1l)) == 64);
  HOLDS(THREE("fns.b32", 0xAAAAAAAA, 3, 1) == 3 && THREE("fns.b32", 0xAAAAAAAA, 2, -1) == 1 && THREE("fns.b32", 0xAAAAAAAA, 2, 3) == 7);
  HOLDS(THREE("fns.b32", 0xAAAAAAAA, 2, 0) == ~0u && THREE("fns.b32", 1, 0, 2) == ~0u);
  HOLDS(TWO("bmsk.wrap.b32", 33, 2) == 6 && TWO("bmsk.clamp.b32", 4, 40) == 0xFFFFFFF0 && TWO("szext.wrap.s32", 0x8F, 8) == 0xFFFFFF8F);
  HOLDS(THREE("prmt.b32", 0x83020100, 0x07060504, 0xB270) == 0xFF020700);
  HOLDS(THREE("prmt.b32.f4e", 0x03020100, 0x07060504, 2) == 0x05040302 && THREE("prmt.b32.ecr", 0x03020100, 0, 1) == 0x01010100);
  HOLDS(WORD("lop3.b32 %0, %1, %2, %3, 0x6A;", R(0xF0), R(0xCC), R(0xAA)) == 0x6A);

  HOLDS(THREE("vadd4.u32.u32.u32.sat", 0xFF100102, 0x02100304, 0) == 0xFF200406);
  HOLDS(THREE("vsub2.s32.s32.s32.sat", 0x80000005, 0x00010007, 0) == 0x8000FFFE);
  HOLDS(THREE("vabsdiff4.u32.u32.u32.add", 0x01020304, 0x04030201, 100) == 108);
  HOLDS(THREE("vavrg2.s32.s32.s32", 0xFFFF0001, 0xFFFE0002, 0) == 0xFFFE0002 && THREE("vset4.s32.s32.lt", 0x80000100, 0x00000200, 0) == 0x01000100);
  HOLDS(THREE("vshr.u32.u32.u32.clamp.add", 64, 3, 5) == 13);

  HOLDS(WORD("{ .reg .pred p, q; setp.lo.u32 p|q, %1, %2; mov.u32 %0, 1; @p add.u32 %0, %0, 2; @!p add.u32 %0, %0, 4; @q shl.b32 %0, %0, 4; }", R(-1), R(3)) == 0x50);
  HOLDS(WORD("{ .reg .pred p<2>; setp.ne.s32 p0, %1, 0; setp.lt.and.s32 p1, %1, 0, !p0; selp.u32 %0, 7, 8, p1; }", R(-1)) == 8);
  HOLDS(TWO("set.gt.u32.s32", 1, -1) == ~0u && THREE("slct.u32.s32", 1, 2, -1) == 2);
  HOLDS(WORD("{ .reg .b16 low, high; mov.b32 {low, high}, %1; mov.b32 %0, {high, low}; }", R(0x12345678)) == 0x56781234);
  HOLDS(ONE("cvt.sat.u8.s32", 300) == 255 && ONE("cvt.sat.s8.s32", -300) == -128u && ONE("cvt.s32.s8", 0x180) == -128u);

  // The carry lasts from one statement to the next.
  uint low = TWO("add.cc.u32", -1, 2), middle = TWO("addc.cc.u32", -1, 0), high = TWO("addc.u32", 5, 6);
  HOLDS(low == 1 && middle == 0 && high == 12);
  HOLDS(WORD("{ .reg .u32 t; sub.cc.u32 t, %1, %2; subc.cc.u32 t, 0, 0; subc.u32 %0, 9, 1; }", R(1), R(2)) == 7);
  HOLDS(WORD("{ .reg .u32 t; mad.lo.cc.u32 t, %1, %1, %1; madc.hi.u32 %0, %1, %1, 0; }", R(-1)) == ~0u);
  uint tied = 40;
  asm("add.u32 %0, %0, %1;" : "+r"(tied) : "n"(2));
  HOLDS(tied == 42);
}
