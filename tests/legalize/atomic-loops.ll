; Each atomicrmw operation that no target has gives the old value and stores the new one.
; EXPECT: 0xffffffff 0 5 10 0 0x3fc00000 0x40000000 0x80000000 0x40400000 1 4 7 10 13
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-G1"
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  call void @llvm.memcpy.p1.p1.i32(ptr addrspace(1) align 4 %out, ptr addrspace(1) align 4 %in, i32 20, i1 false)
  %at0 = getelementptr i32, ptr addrspace(1) %out, i64 0
  %old0 = atomicrmw nand ptr addrspace(1) %at0, i32 6 seq_cst
  %out9 = getelementptr i32, ptr addrspace(1) %out, i64 9
  store i32 %old0, ptr addrspace(1) %out9, align 4
  %at1 = getelementptr i32, ptr addrspace(1) %out, i64 1
  %old1 = atomicrmw uinc_wrap ptr addrspace(1) %at1, i32 4 seq_cst
  %out10 = getelementptr i32, ptr addrspace(1) %out, i64 10
  store i32 %old1, ptr addrspace(1) %out10, align 4
  %at2 = getelementptr i32, ptr addrspace(1) %out, i64 2
  %old2 = atomicrmw udec_wrap ptr addrspace(1) %at2, i32 5 seq_cst
  %out11 = getelementptr i32, ptr addrspace(1) %out, i64 11
  store i32 %old2, ptr addrspace(1) %out11, align 4
  %at3 = getelementptr i32, ptr addrspace(1) %out, i64 3
  %old3 = atomicrmw usub_cond ptr addrspace(1) %at3, i32 11 seq_cst
  %out12 = getelementptr i32, ptr addrspace(1) %out, i64 12
  store i32 %old3, ptr addrspace(1) %out12, align 4
  %at4 = getelementptr i32, ptr addrspace(1) %out, i64 4
  %old4 = atomicrmw usub_sat ptr addrspace(1) %at4, i32 20 seq_cst
  %out13 = getelementptr i32, ptr addrspace(1) %out, i64 13
  store i32 %old4, ptr addrspace(1) %out13, align 4
  %at5 = getelementptr i32, ptr addrspace(1) %out, i64 5
  %old5 = atomicrmw fadd ptr addrspace(1) %at5, float 1.5 seq_cst
  %at6 = getelementptr i32, ptr addrspace(1) %out, i64 6
  %old6 = atomicrmw fmax ptr addrspace(1) %at6, float 2.0 seq_cst
  %at7 = getelementptr i32, ptr addrspace(1) %out, i64 7
  %old7 = atomicrmw fminimum ptr addrspace(1) %at7, float -0.0 seq_cst
  %at8 = getelementptr i32, ptr addrspace(1) %out, i64 8
  %old8 = atomicrmw xchg ptr addrspace(1) %at8, float 3.0 seq_cst
  ret void
}

declare void @llvm.memcpy.p1.p1.i32(ptr addrspace(1), ptr addrspace(1), i32, i1)
