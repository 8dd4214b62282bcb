; The scalars of SYCL's specialisation constants are numbered in the order of their variables, and not of their uses.
; The host sets each to its number.
; TARGETS: vulkan
; EXPECT: 2
target triple = "spir64"

@pair = internal addrspace(1) constant { <2 x float> } zeroinitializer
@seven = internal addrspace(1) constant { i32 } { i32 7 }

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %seven = call spir_func i32 @_Z37__sycl_getScalar2020SpecConstantValueIjET_PKcPKvS4_(ptr addrspace(4) null, ptr addrspace(4) addrspacecast (ptr addrspace(1) @seven to ptr addrspace(4)), ptr addrspace(4) null)
  store i32 %seven, ptr addrspace(1) %out
  %pair = call spir_func <2 x float> @_Z40__sycl_getComposite2020SpecConstantValueIDv2_fET_PKcPKvS5_(ptr addrspace(4) null, ptr addrspace(4) addrspacecast (ptr addrspace(1) @pair to ptr addrspace(4)), ptr addrspace(4) null)
  store <2 x float> %pair, ptr addrspace(1) %in
  ret void
}

declare spir_func i32 @_Z37__sycl_getScalar2020SpecConstantValueIjET_PKcPKvS4_(ptr addrspace(4), ptr addrspace(4), ptr addrspace(4))
declare spir_func <2 x float> @_Z40__sycl_getComposite2020SpecConstantValueIDv2_fET_PKcPKvS5_(ptr addrspace(4), ptr addrspace(4), ptr addrspace(4))
