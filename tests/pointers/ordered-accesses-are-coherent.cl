// What a release publishes must not wait in a cache, and a `const` buffer may be another's alias.
// CLANG: -cl-std=CL2.0
// TARGETS: vulkan
// CHECK: Coherent
// CHECK: Coherent
// CHECK: Coherent
kernel void test(global uint *data, global atomic_uint *flag, global const uint *seen) {
  *data = 1;
  atomic_store_explicit(flag, 1, memory_order_release, memory_scope_device);
  if (atomic_load_explicit(flag + 1, memory_order_acquire, memory_scope_device)) data[1] = *seen;
}
