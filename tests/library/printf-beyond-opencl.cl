// A shader also prints C's `*`, strings that are made at run time, and halves. What does not fit is shown, not guessed.
// TARGETS: vulkan dxil
// CLANG: -cl-std=CL2.0
// WARNING: `%f` in this format has no argument that suits it
// PRINTS: [   7|7   |2.5|abcde|abc||0x0|-4]
// PRINTS: 0.5,2 0x1.4p+1
// PRINTS: 1 %f %y %d
// EXPECT: 0
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
kernel void test(global uint *out, global const uint *in) {
  char made[8];
  for (uint i = 0; i < 8; i++) made[i] = i <= in[1] ? 'a' + i : 0;
  global char *none = in[0] ? 0 : (global char *)in;
  printf("[%*d|%*d|%.*f|%s|%.*s|%s|%p|%lld]\n", in[1], in[2], -in[1], in[2], in[0], 2.54f, made, in[0] + 2, made, none, none, -(long)in[1]);
  printf("%v2hg %a\n", convert_half2(vload2(0, in)) / (half)2, in[3] / 4.0f);
  printf("%d%s %f %y %d\n", in[0], (constant char *)0, in[1]);
}
