; Runs the entry point, `test`, of a DXIL module as one thread on the CPU, and prints its log, one word on each line.
; It has the operations that a kernel on two raw buffers needs. Any other fails to link.

@watch.buffers = global [2 x [68 x i32]] zeroinitializer
@watch.value = global i64 0
@watch.format = constant [4 x i8] c"%u\0A\00"

declare i32 @printf(ptr, ...)

define void @watch.word(i32 %word) {
  call i32 (ptr, ...) @printf(ptr @watch.format, i32 %word)
  ret void
}

define void @watch.memory(ptr %address, i32 %offset) {
  %place = getelementptr i8, ptr %address, i32 %offset
  %word = load i32, ptr %place, align 1
  call void @watch.word(i32 %word)
  ret void
}

define i32 @dx.op.threadId.i32(i32 %op, i32 %axis) {
  ret i32 0
}

define { ptr } @dx.op.createHandle(i32 %op, i8 %class, i32 %id, i32 %register, i1 %varies) {
  %buffer = getelementptr [68 x i32], ptr @watch.buffers, i32 %register
  %handle = insertvalue { ptr } poison, ptr %buffer, 0
  ret { ptr } %handle
}

define { i32, i32, i32, i32, i32 } @dx.op.bufferLoad.i32(i32 %op, { ptr } %handle, i32 %offset, i32 %unused) {
  %buffer = extractvalue { ptr } %handle, 0
  %place = getelementptr i8, ptr %buffer, i32 %offset
  %words = load { i32, i32, i32, i32, i32 }, ptr %place
  ret { i32, i32, i32, i32, i32 } %words
}

define void @dx.op.bufferStore.i32(i32 %op, { ptr } %handle, i32 %offset, i32 %unused, i32 %x, i32 %y, i32 %z, i32 %w, i8 %mask) {
  %buffer = extractvalue { ptr } %handle, 0
  %place = getelementptr i8, ptr %buffer, i32 %offset
  %x1 = insertelement <4 x i32> poison, i32 %x, i32 0
  %x2 = insertelement <4 x i32> %x1, i32 %y, i32 1
  %x3 = insertelement <4 x i32> %x2, i32 %z, i32 2
  %new = insertelement <4 x i32> %x3, i32 %w, i32 3
  %bits = trunc i8 %mask to i4
  %lanes = bitcast i4 %bits to <4 x i1>
  %old = load <4 x i32>, ptr %place, align 4
  %words = select <4 x i1> %lanes, <4 x i32> %new, <4 x i32> %old
  store <4 x i32> %words, ptr %place, align 4
  ret void
}

define i32 @main() {
entry:
  br label %fill
fill:
  %index = phi i32 [ 0, %entry ], [ %next, %fill ]
  %place = getelementptr [68 x i32], ptr @watch.buffers, i32 1, i32 %index
  %tripled = mul i32 %index, 3
  %word = add i32 %tripled, 1
  store i32 %word, ptr %place
  %next = add i32 %index, 1
  %more = icmp ult i32 %next, 64
  br i1 %more, label %fill, label %run
run:
  call void @test()
  ret i32 0
}
