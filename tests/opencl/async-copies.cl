// Asynchronous copies, plain and strided, have real event types.
// TARGETS: opencl
// ITEMS: 4
// CHECK: OpTypeEvent
// CHECK: OpGroupAsyncCopy
// CHECK: OpGroupWaitEvents
// EXPECT: 1 4 7 10 1 10 19 28
kernel void test(global uint *out, global const uint *in) {
  local uint tile[8];
  event_t events[2];
  events[0] = async_work_group_copy(tile, in, 4, 0);
  events[1] = async_work_group_strided_copy(tile + 4, in, 4, 3, 0);
  wait_group_events(2, events);
  event_t back = async_work_group_copy((global uint2 *)out, (local uint2 *)tile, 4, 0);
  wait_group_events(1, &back);
}
