// A bad read gives 0 and a bad write does nothing, before a buffer's start, past its end, and astride it.
kernel void test(global uint *out, global const uint *in) {
  out[0] = in[63] + in[in[21]];
  out[1] = in[(int)in[0] - 2] + 5;
  out[in[21]] = 9;
  vstore2((uint2)(7), 0, out + in[21] - 1);
  out[2] = vload4(in[5], in).x + 6;
  out[3] = atomic_add(out + 100 * in[0], 1) + 7;
  out[(ulong)in[0] << 30] = 8;
}
// FLAGS: --check bounds
// EXPECT: 190 5 6 7
// PRINTS-JUST: buffers.cl:3:21: out of bounds: read of 4 bytes at offset 256 of `in`, which has 256 bytes, in work-item (0, 0, 0)
// PRINTS-JUST: buffers.cl:4:12: out of bounds: read of 4 bytes at offset -4 of `in`, *
// PRINTS-JUST: buffers.cl:5:15: out of bounds: write of 4 bytes at offset 256 of `out`, *
// PRINTS-JUST: buffers.cl:6:3: out of bounds: write of 8 bytes at offset 252 of `out`, *
// PRINTS-JUST: buffers.cl:7:12: out of bounds: read of 16 bytes at offset 256 of `in`, *
// PRINTS-JUST: buffers.cl:8:12: out of bounds: write of 4 bytes at offset 400 of `out`, *
// PRINTS-JUST: buffers.cl:9:27: out of bounds: write of 4 bytes at offset 4294967296 of `out`, *
