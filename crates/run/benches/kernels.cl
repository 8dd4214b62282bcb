// Common kinds of kernel, for `scripts/slowdown`.
#define KERNEL(x, y) kernel __attribute__((reqd_work_group_size(x, y, 1))) void

KERNEL(64, 1) saxpy(global float4 *y, global const float4 *x, float a) {
  size_t i = get_global_id(0);
  y[i] = a * x[i] + y[i];
}

KERNEL(16, 16) gemm(global float *c, global const float *a, global const float *b, int n) {
  local float as[16][16], bs[16][16];
  int x = get_local_id(0), y = get_local_id(1), col = get_global_id(0), row = get_global_id(1);
  float sum = 0;
  for (int t = 0; t < n; t += 16) {
    as[y][x] = a[row * n + t + x];
    bs[y][x] = b[(t + y) * n + col];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < 16; k++) sum += as[y][k] * bs[k][x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  c[row * n + col] = sum;
}

KERNEL(256, 1) reduce(global float *out, global const float *in, uint n) {
  local float part[256];
  uint l = get_local_id(0);
  float sum = 0;
  for (uint i = get_global_id(0); i < n; i += get_global_size(0)) sum += in[i];
  part[l] = sum;
  for (uint s = 128; s > 0; s >>= 1) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (l < s) part[l] += part[l + s];
  }
  if (l == 0) out[get_group_id(0)] = part[0];
}

KERNEL(256, 1) histogram(global uint *out, global const uchar *in, uint n) {
  local uint bins[256];
  uint l = get_local_id(0);
  bins[l] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint i = get_global_id(0); i < n; i += get_global_size(0)) atomic_inc(&bins[in[i]]);
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_add(&out[l], bins[l]);
}

KERNEL(16, 16) stencil(global float *out, global const float *in, int n) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x < 1 || y < 1 || x >= n - 1 || y >= n - 1) return;
  int i = y * n + x;
  out[i] = 0.6f * in[i] + 0.1f * (in[i - 1] + in[i + 1] + in[i - n] + in[i + n]);
}

KERNEL(64, 1) rgba(global uchar4 *out, global const uchar4 *in, float a) {
  size_t i = get_global_id(0);
  out[i] = convert_uchar4_sat(convert_float4(in[i]) * a);
}

KERNEL(64, 1) invert(global uchar *out, global const uchar *in, uint n) {
  size_t i = get_global_id(0);
  out[i] = 255 - in[i];
}

KERNEL(64, 1) haxpy(global half *y, global const half *x, float a) {
  size_t i = get_global_id(0);
  vstore_half4(a * vload_half4(i, x) + vload_half4(i, y), i, y);
}

KERNEL(64, 1) maths(global float *y, global const float *x, float a) {
  size_t i = get_global_id(0);
  float v = x[i];
  y[i] = fmax(pow(v, a), tanh(v)) + exp(-v) / sqrt(v + 1.0f) + atan2(v, a);
}

#define R(x, n) rotate(x, 32u - n)
constant uint K[64] = {
  0x428a2f98u, 0x71374491u, 0xb5c0fbcfu, 0xe9b5dba5u, 0x3956c25bu, 0x59f111f1u, 0x923f82a4u, 0xab1c5ed5u,
  0xd807aa98u, 0x12835b01u, 0x243185beu, 0x550c7dc3u, 0x72be5d74u, 0x80deb1feu, 0x9bdc06a7u, 0xc19bf174u,
  0xe49b69c1u, 0xefbe4786u, 0xfc19dc6u, 0x240ca1ccu, 0x2de92c6fu, 0x4a7484aau, 0x5cb0a9dcu, 0x76f988dau,
  0x983e5152u, 0xa831c66du, 0xb00327c8u, 0xbf597fc7u, 0xc6e00bf3u, 0xd5a79147u, 0x6ca6351u, 0x14292967u,
  0x27b70a85u, 0x2e1b2138u, 0x4d2c6dfcu, 0x53380d13u, 0x650a7354u, 0x766a0abbu, 0x81c2c92eu, 0x92722c85u,
  0xa2bfe8a1u, 0xa81a664bu, 0xc24b8b70u, 0xc76c51a3u, 0xd192e819u, 0xd6990624u, 0xf40e3585u, 0x106aa070u,
  0x19a4c116u, 0x1e376c08u, 0x2748774cu, 0x34b0bcb5u, 0x391c0cb3u, 0x4ed8aa4au, 0x5b9cca4fu, 0x682e6ff3u,
  0x748f82eeu, 0x78a5636fu, 0x84c87814u, 0x8cc70208u, 0x90befffau, 0xa4506cebu, 0xbef9a3f7u, 0xc67178f2u
};

KERNEL(64, 1) sha(global uint *out, global const uint *in, uint n) {
  uint id = get_global_id(0), w[64];
  for (int i = 0; i < 16; i++) w[i] = in[id * 16 + i];
  for (int i = 16; i < 64; i++)
    w[i] = w[i-16] + (R(w[i-15], 7) ^ R(w[i-15], 18) ^ w[i-15] >> 3) + w[i-7] + (R(w[i-2], 17) ^ R(w[i-2], 19) ^ w[i-2] >> 10);
  uint a = 1, b = 2, c = 3, d = 4, e = 5, f = 6, g = 7, h = n;
  for (int i = 0; i < 64; i++) {
    uint t = h + (R(e, 6) ^ R(e, 11) ^ R(e, 25)) + (e & f ^ ~e & g) + K[i] + w[i];
    uint u = (R(a, 2) ^ R(a, 13) ^ R(a, 22)) + (a & b ^ a & c ^ b & c);
    h = g; g = f; f = e; e = d + t; d = c; c = b; b = a; a = t + u;
  }
  out[id] = a ^ b ^ c ^ d ^ e ^ f ^ g ^ h;
}
