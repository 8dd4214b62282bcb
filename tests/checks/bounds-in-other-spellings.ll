; A pointer is followed through a struct value, SPIR-V's own builtins are checked, and a place may have no line.
; FLAGS: --check bounds
; EXPECT: 5
; PRINTS-JUST: test, on no known line: out of bounds: read of 8 bytes at offset 256 of `in`, which has 256 bytes, *
; PRINTS-JUST: test, on no known line: out of bounds: write of 4 bytes at offset -4 of `out`, *
; PRINTS-JUST: test, on no known line: out of bounds: write of 4 bytes at offset 8 of `pair`, which has 8 bytes, *
target triple = "spir64"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %pair = alloca [2 x i32]
  %half = insertvalue { ptr addrspace(1), i64 } poison, ptr addrspace(1) %in, 0
  %view = insertvalue { ptr addrspace(1), i64 } %half, i64 64, 1
  %start = extractvalue { ptr addrspace(1), i64 } %view, 0
  %two = call spir_func <2 x i32> @_Z25__spirv_ocl_vloadn_Ruint2mPU3AS1Kji(i64 32, ptr addrspace(1) %start, i32 2)
  %before = getelementptr i32, ptr addrspace(1) %out, i64 -1
  %old = call spir_func i32 @_Z18__spirv_AtomicIAddPU3AS1jiij(ptr addrspace(1) %before, i32 1, i32 0, i32 3)
  %third = getelementptr i32, ptr %pair, i64 2
  store i32 1, ptr %third
  %first = extractelement <2 x i32> %two, i32 0
  %zero = add i32 %first, %old
  %five = add i32 %zero, 5
  store i32 %five, ptr addrspace(1) %out
  ret void
}

declare spir_func <2 x i32> @_Z25__spirv_ocl_vloadn_Ruint2mPU3AS1Kji(i64, ptr addrspace(1), i32)
declare spir_func i32 @_Z18__spirv_AtomicIAddPU3AS1jiij(ptr addrspace(1), i32, i32, i32)
