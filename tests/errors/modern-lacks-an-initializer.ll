; An initializer has no place for an instruction.
; RUN: opt --modern
; ERROR: LLVM 22 has no constant `mul`, which `@scaled` holds
target triple = "spir64-unknown-unknown"

@count = addrspace(1) global i32 0
@scaled = addrspace(1) global i64 mul (i64 ptrtoint (i32 addrspace(1)* @count to i64), i64 3)
