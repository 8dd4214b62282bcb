; An atomic on a byte or on two leaves the rest of its word alone.
; EXPECT: 0x123402ff 255
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-G1"
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  store i32 -1, ptr addrspace(1) %out, align 4
  %byte = getelementptr i8, ptr addrspace(1) %out, i64 1
  %old = atomicrmw add ptr addrspace(1) %byte, i8 3 monotonic
  %half = getelementptr i8, ptr addrspace(1) %out, i64 2
  %pair = cmpxchg ptr addrspace(1) %half, i16 -1, i16 4660 acq_rel monotonic
  %swapped = extractvalue { i16, i1 } %pair, 1
  %wide = zext i8 %old to i32
  %result = select i1 %swapped, i32 %wide, i32 0
  %out1 = getelementptr i32, ptr addrspace(1) %out, i64 1
  store i32 %result, ptr addrspace(1) %out1, align 4
  ret void
}
