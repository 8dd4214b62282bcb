// Exactly one work-item finds a flag clear, in global and in local memory, and clearing it starts over.
// CLANG: -cl-std=CL2.0
// ITEMS: 8
// EXPECT: 0 1 1 0 1
kernel void test(global uint *out, global const uint *in) {
    local atomic_flag shared;
    global atomic_flag *flag = (global atomic_flag *)out;
    if (get_local_id(0) == 0)
        atomic_flag_clear(&shared);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (!atomic_flag_test_and_set(flag))
        atomic_inc(&out[1]);
    if (!atomic_flag_test_and_set_explicit(&shared, memory_order_acquire, memory_scope_work_group))
        atomic_inc(&out[2]);
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (get_local_id(0) == 0) {
        atomic_flag_clear_explicit(flag, memory_order_release);
        out[3] = atomic_flag_test_and_set(flag);
        out[4] = atomic_flag_test_and_set(flag);
        atomic_flag_clear(flag);
    }
}
