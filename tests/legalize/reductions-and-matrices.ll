; Reductions take every lane in order, and matrices are stored column by column.
; EXPECT: 58240 16 0x424e0000 1 7 13 4 10 16 219 282 282 372
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-G1"
target triple = "spir64-unknown-unknown"

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %v.at = getelementptr i32, ptr addrspace(1) %in, i64 0
  %v = load <6 x i32>, ptr addrspace(1) %v.at, align 4
  %f = uitofp <6 x i32> %v to <6 x float>
  %r0 = call i32 @llvm.vector.reduce.mul.v6i32(<6 x i32> %v)
  %out0 = getelementptr i32, ptr addrspace(1) %out, i64 0
  store i32 %r0, ptr addrspace(1) %out0, align 4
  %r1 = call i32 @llvm.vector.reduce.smax.v6i32(<6 x i32> %v)
  %out1 = getelementptr i32, ptr addrspace(1) %out, i64 1
  store i32 %r1, ptr addrspace(1) %out1, align 4
  %r2 = call float @llvm.vector.reduce.fadd.v6f32(float 0.5, <6 x float> %f)
  %out2 = getelementptr i32, ptr addrspace(1) %out, i64 2
  store float %r2, ptr addrspace(1) %out2, align 4
  %turned = call <6 x i32> @llvm.matrix.transpose.v6i32(<6 x i32> %v, i32 2, i32 3)
  %product = call <4 x i32> @llvm.matrix.multiply.v4i32.v6i32.v6i32(<6 x i32> %v, <6 x i32> %turned, i32 2, i32 3, i32 2)
  %out3 = getelementptr i32, ptr addrspace(1) %out, i64 3
  store <6 x i32> %turned, ptr addrspace(1) %out3, align 4
  %out9 = getelementptr i32, ptr addrspace(1) %out, i64 9
  store <4 x i32> %product, ptr addrspace(1) %out9, align 4
  ret void
}

declare i32 @llvm.vector.reduce.mul.v6i32(<6 x i32>)
declare i32 @llvm.vector.reduce.smax.v6i32(<6 x i32>)
declare float @llvm.vector.reduce.fadd.v6f32(float, <6 x float>)
declare <6 x i32> @llvm.matrix.transpose.v6i32(<6 x i32>, i32, i32)
declare <4 x i32> @llvm.matrix.multiply.v4i32.v6i32.v6i32(<6 x i32>, <6 x i32>, i32, i32, i32)
