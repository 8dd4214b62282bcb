#version 450
layout(local_size_x = 64, local_size_y = 1) in;
layout(binding = 0) buffer Buffer0 { uint digests[]; };
layout(binding = 1) readonly buffer Buffer1 { uint blocks[]; };
layout(push_constant) uniform Values { uint seed; };
#define RIGHT(x, n) (x >> n | x << 32 - n)
const uint ROUNDS[64] = {
  0x428a2f98u, 0x71374491u, 0xb5c0fbcfu, 0xe9b5dba5u, 0x3956c25bu, 0x59f111f1u, 0x923f82a4u,
  0xab1c5ed5u, 0xd807aa98u, 0x12835b01u, 0x243185beu, 0x550c7dc3u, 0x72be5d74u, 0x80deb1feu,
  0x9bdc06a7u, 0xc19bf174u, 0xe49b69c1u, 0xefbe4786u, 0x0fc19dc6u, 0x240ca1ccu, 0x2de92c6fu,
  0x4a7484aau, 0x5cb0a9dcu, 0x76f988dau, 0x983e5152u, 0xa831c66du, 0xb00327c8u, 0xbf597fc7u,
  0xc6e00bf3u, 0xd5a79147u, 0x06ca6351u, 0x14292967u, 0x27b70a85u, 0x2e1b2138u, 0x4d2c6dfcu,
  0x53380d13u, 0x650a7354u, 0x766a0abbu, 0x81c2c92eu, 0x92722c85u, 0xa2bfe8a1u, 0xa81a664bu,
  0xc24b8b70u, 0xc76c51a3u, 0xd192e819u, 0xd6990624u, 0xf40e3585u, 0x106aa070u, 0x19a4c116u,
  0x1e376c08u, 0x2748774cu, 0x34b0bcb5u, 0x391c0cb3u, 0x4ed8aa4au, 0x5b9cca4fu, 0x682e6ff3u,
  0x748f82eeu, 0x78a5636fu, 0x84c87814u, 0x8cc70208u, 0x90befffau, 0xa4506cebu, 0xbef9a3f7u, 0xc67178f2u
};

void main() {
  uint id = gl_GlobalInvocationID.x, w[64];
  for (int i = 0; i < 16; i++) w[i] = blocks[id * 16 + i];
  for (int i = 16; i < 64; i++) {
    uint far = w[i - 15], near = w[i - 2];
    w[i] = w[i - 16] + (RIGHT(far, 7) ^ RIGHT(far, 18) ^ far >> 3) + w[i - 7]
           + (RIGHT(near, 17) ^ RIGHT(near, 19) ^ near >> 10);
  }
  uint a = 1, b = 2, c = 3, d = 4, e = 5, f = 6, g = 7, h = seed;
  for (int i = 0; i < 64; i++) {
    uint t = h + (RIGHT(e, 6) ^ RIGHT(e, 11) ^ RIGHT(e, 25)) + ((e & f) ^ (~e & g)) + ROUNDS[i] + w[i];
    uint u = (RIGHT(a, 2) ^ RIGHT(a, 13) ^ RIGHT(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
    h = g, g = f, f = e, e = d + t, d = c, c = b, b = a, a = t + u;
  }
  digests[id] = a ^ b ^ c ^ d ^ e ^ f ^ g ^ h;
}
