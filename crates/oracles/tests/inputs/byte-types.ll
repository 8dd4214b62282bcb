; LLVM 23's byte types carry numbers and pointers, as integers of their width do.
target triple = "spir64-unknown-unknown"

@text = addrspace(2) constant [2 x b8] c"ab", align 2
@pair = addrspace(2) constant [2 x b16] [b16 1, b16 2], align 4

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %slot = alloca b64, align 8
  %second = getelementptr b32, ptr addrspace(1) %in, i64 1
  %raw = bitcast ptr addrspace(1) %second to b64
  store b64 %raw, ptr %slot, align 8
  %kept = load b64, ptr %slot, align 8
  %pointer = bitcast b64 %kept to ptr addrspace(1)
  %four = load b32, ptr addrspace(1) %pointer, align 4
  store b32 %four, ptr addrspace(1) %out, align 4

  %out1 = getelementptr b32, ptr addrspace(1) %out, i64 1
  store b32 77, ptr addrspace(1) %out1, align 4

  %letters = load b16, ptr addrspace(2) @text, align 2
  %number = bitcast b16 %letters to i16
  %word = zext i16 %number to i32
  %out2 = getelementptr b32, ptr addrspace(1) %out, i64 2
  store i32 %word, ptr addrspace(1) %out2, align 4

  %out3 = getelementptr b32, ptr addrspace(1) %out, i64 3
  store b128 7, ptr addrspace(1) %out3, align 4
  %out5 = getelementptr b32, ptr addrspace(1) %out, i64 5
  store <2 x b32> splat (b32 5), ptr addrspace(1) %out5, align 4

  %both = load b32, ptr addrspace(2) @pair, align 4
  %out7 = getelementptr b32, ptr addrspace(1) %out, i64 7
  store b32 %both, ptr addrspace(1) %out7, align 4
  ret void
}
