; Before Intel's linker has run, a call names the variable that holds a constant's default. The scalars are numbered in
; the order of those variables.
; EXPECT: 5 6 7 1 117
; TARGETS: opencl dxil
target triple = "spir64"

%Pair = type { i32, [1 x i32] }

@pair = internal addrspace(1) constant { %Pair } { %Pair { i32 5, [1 x i32] [i32 6] } }
@seven = internal addrspace(1) constant { i32 } { i32 7 }
@flag = internal addrspace(1) constant { i8 } { i8 1 }
@name = private unnamed_addr addrspace(4) constant [4 x i8] c"uid\00"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %flag = call spir_func i1 @_Z37__sycl_getScalar2020SpecConstantValueIbET_PKcPKvS4_(ptr addrspace(4) @name, ptr addrspace(4) addrspacecast (ptr addrspace(1) @flag to ptr addrspace(4)), ptr addrspace(4) null)
  %seven = call spir_func i32 @_Z37__sycl_getScalar2020SpecConstantValueIjET_PKcPKvS4_(ptr addrspace(4) @name, ptr addrspace(4) addrspacecast (ptr addrspace(1) @seven to ptr addrspace(4)), ptr addrspace(4) null)
  %first = addrspacecast ptr addrspace(1) %out to ptr addrspace(4)
  call spir_func void @_Z40__sycl_getComposite2020SpecConstantValueI4PairET_PKcPKvS5_(ptr addrspace(4) sret(%Pair) %first, ptr addrspace(4) @name, ptr addrspace(4) addrspacecast (ptr addrspace(1) @pair to ptr addrspace(4)), ptr addrspace(4) null)
  %third = getelementptr i32, ptr addrspace(1) %out, i64 2
  store i32 %seven, ptr addrspace(1) %third
  %word = zext i1 %flag to i32
  %fourth = getelementptr i32, ptr addrspace(1) %out, i64 3
  store i32 %word, ptr addrspace(1) %fourth
  %letter = load i8, ptr addrspace(4) @name
  %fifth = getelementptr i32, ptr addrspace(1) %out, i64 4
  store i8 %letter, ptr addrspace(1) %fifth
  ret void
}

declare spir_func i1 @_Z37__sycl_getScalar2020SpecConstantValueIbET_PKcPKvS4_(ptr addrspace(4), ptr addrspace(4), ptr addrspace(4))
declare spir_func i32 @_Z37__sycl_getScalar2020SpecConstantValueIjET_PKcPKvS4_(ptr addrspace(4), ptr addrspace(4), ptr addrspace(4))
declare spir_func void @_Z40__sycl_getComposite2020SpecConstantValueI4PairET_PKcPKvS5_(ptr addrspace(4) sret(%Pair), ptr addrspace(4), ptr addrspace(4), ptr addrspace(4))
