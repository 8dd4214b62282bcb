// The atomic functions of OpenCL 1.x, on global and local memory, signed and unsigned.
// TARGETS: opencl
// ITEMS: 4
// EXPECT: 22 4 -10 0xFFFFFFFF 15 9 1.5f 6
kernel void test(global uint *out, global const uint *in) {
  local uint sum;
  uint id = get_local_id(0);
  if (id == 0)
    atomic_xchg(&sum, 0);
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_add(out, in[id]);
  atomic_inc(out + 1);
  atomic_min((global int *)out + 2, -(int)in[id]);
  atomic_max(out + 3, -in[id]);
  atomic_or(out + 4, 1u << id);
  atomic_cmpxchg(out + 5, 0, 9);
  atomic_xchg((global float *)out + 6, 1.5f);
  atomic_add(&sum, id);
  barrier(CLK_LOCAL_MEM_FENCE);
  out[7] = sum;
}
