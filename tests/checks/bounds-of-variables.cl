// Each kind of variable has its name and its size, and a report lists the calls that were inlined.
constant uint primes[5] = {2, 3, 5, 7, 11};
static uint pick(const uint *from, uint at) { return from[at]; }
static uint pick_twice(const uint *from, uint at) { return 2 * pick(from, at); }
kernel void test(global uint *out, global const uint *in, local uint *scratch) {
  local uint tile[4];
  uint own[3] = {in[0], in[1], in[2]};
  tile[in[0]] = 3;
  tile[in[1]] = 4;
  scratch[254 + in[0]] = 5;
  scratch[252 + in[1]] = 6;
  barrier(CLK_LOCAL_MEM_FENCE);
  out[0] = tile[in[3] - 9] + scratch[in[3] + 245] + primes[in[1]];
  out[1] = primes[in[2]] + 1;
  out[2] = pick_twice(own, in[1]) + own[in[0]];
}
// FLAGS: --check bounds --local-bytes 1024
// EXPECT: 19 1 4
// PRINTS-JUST: variables.cl:9:15: out of bounds: write of 4 bytes at offset 16 of `tile`, which has 16 bytes, *
// PRINTS-JUST: variables.cl:11:24: out of bounds: write of 4 bytes at offset 1024 of `scratch`, which has 1024 bytes, *
// PRINTS-JUST: variables.cl:14:12: out of bounds: read of 4 bytes at offset 28 of `primes`, which has 20 bytes, *
// PRINTS-JUST: variables.cl:3:54: out of bounds: read of 4 bytes at offset 16 of `own`, which has 12 bytes, *
// PRINTS-JUST: inlined at *variables.cl:4:64
// PRINTS-JUST: inlined at *variables.cl:15:12
