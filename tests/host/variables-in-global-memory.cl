// The host fills one buffer with the variables' first values, and all work-items share it.
// CLANG: -cl-std=CL2.0
// ITEMS: 4
// EXPECT: 104 4 97 1
global uchar letter = 'a';
global uint counters[2] = {100};
global long zero;

kernel void test(global uint *out, global uint *in) {
  atomic_inc(&counters[0]);
  atomic_inc(&counters[in[0]]);
  barrier(CLK_GLOBAL_MEM_FENCE);
  if (get_local_id(0) != 0) return;
  out[0] = counters[0];
  out[1] = counters[1];
  out[2] = letter;
  out[3] = ++zero;
}
