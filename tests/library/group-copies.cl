// A group copies more elements than it has work-items, with and without a stride.
// ITEMS: 4
// EXPECT: 25 28 0 0 31 34 0 0 37 40 0 0 1 4 0 0 31 34 0 0 61 64
kernel void test(global uint *out, global const uint *in) {
  local uint2 tile[10];
  event_t events[2];
  events[0] = async_work_group_copy(tile, (global const uint2 *)in, 7, 0);
  events[1] = async_work_group_strided_copy(tile + 7, (global const uint2 *)in, 3, 5, 0);
  wait_group_events(2, events);
  event_t written = async_work_group_strided_copy((global uint2 *)out, tile + 4, 6, 2, 0);
  wait_group_events(1, &written);
}
