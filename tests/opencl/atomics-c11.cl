// The atomic functions of OpenCL 2.0, with orders and scopes, one of them only known at run time.
// TARGETS: opencl
// CLANG: -cl-std=CL2.0
// EXPECT: 7 4 0 8 1 9 0 1 2.5f 3
kernel void test(global uint *out, global const uint *in) {
  local atomic_uint cell;
  atomic_init(&cell, in[1]);
  atomic_store_explicit((global atomic_uint *)out, in[2], memory_order_release, memory_scope_device);
  out[1] = atomic_fetch_add_explicit(&cell, 4, (memory_order)(in[0] - 1), memory_scope_work_group);
  uint expected = 5;
  out[2] = atomic_compare_exchange_strong(&cell, &expected, 9);
  out[3] = expected;
  out[4] = atomic_compare_exchange_strong_explicit(&cell, &expected, 9, memory_order_acq_rel, memory_order_acquire);
  out[5] = atomic_load(&cell);
  local atomic_flag flag;
  atomic_flag_clear(&flag);
  out[6] = atomic_flag_test_and_set(&flag);
  out[7] = atomic_flag_test_and_set(&flag);
  atomic_exchange((global atomic_float *)out + 8, 2.5f);
  atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_seq_cst, memory_scope_device);
  atomic_fetch_min(&cell, 3u);
  out[9] = atomic_load_explicit(&cell, memory_order_relaxed);
}
