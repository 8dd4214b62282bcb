; LLVM's own loads and stores of buffers, which its passes make of pointers, and a sum of products of halves.
; TARGETS: vulkan dxil
; EXPECT: 0 22 25 7 19 41
target triple = "dxil-pc-shadermodel6.6-compute"

%Constants = type <{ <4 x i32>, <4 x i32> }>

define void @test() "hlsl.shader"="compute" "hlsl.numthreads"="1,1,1" {
  %out = call target("dx.RawBuffer", i8, 1, 0) @llvm.dx.resource.handlefrombinding.tdx.RawBuffer_i8_1_0t(i32 0, i32 0, i32 1, i32 0, ptr null)
  %in = call target("dx.RawBuffer", [3 x i32], 1, 0) @llvm.dx.resource.handlefrombinding.tdx.RawBuffer_a3i32_1_0t(i32 0, i32 1, i32 1, i32 0, ptr null)
  %constants = call target("dx.CBuffer", %Constants) @llvm.dx.resource.handlefrombinding.tdx.CBuffer_s_Constantsst(i32 0, i32 2, i32 1, i32 0, ptr null)
  %loaded = call { <2 x i32>, i1 } @llvm.dx.resource.load.rawbuffer.v2i32(target("dx.RawBuffer", [3 x i32], 1, 0) %in, i32 2, i32 4)
  %pair = extractvalue { <2 x i32>, i1 } %loaded, 0
  call void @llvm.dx.resource.store.rawbuffer.v2i32(target("dx.RawBuffer", i8, 1, 0) %out, i32 4, i32 poison, <2 x i32> %pair)
  %row0 = call { i32, i32, i32, i32 } @llvm.dx.resource.load.cbufferrow.4.i32(target("dx.CBuffer", %Constants) %constants, i32 0)
  %row1 = call { i32, i32, i32, i32 } @llvm.dx.resource.load.cbufferrow.4.i32(target("dx.CBuffer", %Constants) %constants, i32 1)
  %seven = extractvalue { i32, i32, i32, i32 } %row0, 2
  %nineteen = extractvalue { i32, i32, i32, i32 } %row1, 2
  call void @llvm.dx.resource.store.rawbuffer.i32(target("dx.RawBuffer", i8, 1, 0) %out, i32 12, i32 poison, i32 %seven)
  call void @llvm.dx.resource.store.rawbuffer.i32(target("dx.RawBuffer", i8, 1, 0) %out, i32 16, i32 poison, i32 %nineteen)
  %half = uitofp i32 %seven to half
  %sum = call float @llvm.dx.dot2add(float 14.0, half %half, half 2.0, half 3.0, half 3.0)
  %whole = fptoui float %sum to i32
  call void @llvm.dx.resource.store.rawbuffer.i32(target("dx.RawBuffer", i8, 1, 0) %out, i32 20, i32 poison, i32 %whole)
  ret void
}
