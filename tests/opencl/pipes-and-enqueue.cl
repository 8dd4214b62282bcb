// Pipes, device events and enqueued blocks become SPIR-V's own instructions.
// CLANG: -cl-std=CL2.0
// CHECK-NOT: LinkageAttributes * Import
// CHECK: OpReadPipe
// CHECK: OpReserveWritePipePackets
// CHECK: OpReservedWritePipe
// CHECK: OpCommitWritePipe
// CHECK: OpGetDefaultQueue
// CHECK: OpBuildNDRange
// CHECK: OpEnqueueKernel
// CHECK: OpReleaseEvent
kernel void relay(read_only pipe int from, write_only pipe int to, global int *out) {
  int packet = 0;
  read_pipe(from, &packet);
  reserve_id_t slot = reserve_write_pipe(to, 1);
  write_pipe(to, slot, 0, &packet);
  commit_write_pipe(to, slot);
  queue_t queue = get_default_queue();
  ndrange_t range = ndrange_1D(4);
  clk_event_t done;
  enqueue_kernel(queue, CLK_ENQUEUE_FLAGS_WAIT_KERNEL, range, 0, 0, &done, ^(local void *scratch) { *out = packet; }, 16u);
  release_event(done);
}
