; The constant expressions that LLVM has removed become instructions.
; RUN: opt --modern
; CHECK: = ptrtoint ptr addrspace(1) @count to i32
; CHECK-NEXT: = zext i32 * to i64
; CHECK-NEXT: = mul i64 *, 3
target triple = "spir64-unknown-unknown"

@count = addrspace(1) global i32 0

define i64 @scaled() {
  ret i64 mul (i64 zext (i32 ptrtoint (i32 addrspace(1)* @count to i32) to i64), i64 3)
}
