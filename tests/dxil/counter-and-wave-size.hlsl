// A buffer's counter and a size of wave are declared to the runtime.
// TARGETS: dxil
// CHECK: @dx.op.bufferUpdateCounter(i32 70, * i8 1)
// CHECK: !{!"cs", i32 6, i32 6}
// CHECK: i32 12, i1 false, i1 true, i1 false
// CHECK: !{i32 32}
RWStructuredBuffer<int> Out : register(u0);

[WaveSize(32)] [numthreads(32, 1, 1)] void main() { Out[Out.IncrementCounter()] = 1; }
