// printf with numbers, vectors and strings. OpenCL's driver vouches for the text.
// PRINTS: four is 4, 0.5, 1,4 and text
// PRINTS: [  -13|+7   |0x0000a|012|FFFFFFF3|00007|-13|243|65523|d|%]
// PRINTS: [-55834574848|18446744073709551603|d00000000]
// PRINTS: [ 2.50|2.500000e+00|2.5E-07|1e+10|2.500000000001|  inf]
// PRINTS: [1,4,7,10|-1,-4|0.2,1.0,1.8]
// PRINTS: [4294967296,17179869184|01,04]
// PRINTS: [   ab|odd  |]
// EXPECT: 1 0
kernel void test(global uint *out, global const uint *in) {
  int minus = -(int)in[4];
  float x = in[3] / 4.0f;
  out[0] = in[0];
  out[1] = printf("four is %d, %.1f, %v2hlu and %s\n", in[1], 0.5f * in[0], vload2(0, in), "text") < 0;
  printf("[%5d|%-+5i|%#07x|%#o|%X|%.5u|%hhd|%hhu|%hu|%c|%%]\n", minus, in[2], in[3], in[3], minus, in[2], minus, minus, minus, 99 + in[0]);
  printf("[%ld|%lu|%lx]\n", (long)minus * 0x100000000l, (ulong)minus, (ulong)in[4] << 32);
  printf("[%5.2f|%e|%G|%g|%.12f|%5f]\n", x, x, x * 1e-7f, 1e10, x + 1e-12, x / (in[0] - 1));
  printf("[%v4hlu|%v2hd|%.1v3hlf]\n", vload4(0, in), -convert_short2(vload2(0, in)), convert_float3(vload3(0, in)) / 4);
  printf("[%v2lu|%02v2hhx]\n", convert_ulong2(vload2(0, in)) << 32, convert_uchar2(vload2(0, in)));
  printf("[%5.2s|%-5s|%s]\n", "abc", in[0] & 1 ? "odd" : "even", "");
}
