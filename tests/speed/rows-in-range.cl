// Indexes that are sure to be in range go to their dimensions as they are, and the array keeps its shape.
// TARGETS: vulkan
// CLANG: -O2
// ITEMS: 4
// EXPECT: 1 7 4 10
// CHECK: OpTypeArray
// CHECK: OpTypeArray
// CHECK-NOT: OpUDiv
// CHECK-NOT: OpUMod
kernel __attribute__((reqd_work_group_size(4, 1, 1))) void test(global uint *out, global const uint *in) {
  local uint tile[2][3];
  uint id = get_local_id(0), row = id >> 1, column = id & 1;
  tile[row][column] = in[id];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[id] = tile[column][row];
}
