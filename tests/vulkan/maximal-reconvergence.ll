; Clang's attribute asks the driver to keep lanes together as the source's structure says.
; CHECK: OpExtension "SPV_KHR_maximal_reconvergence"
; CHECK: OpExecutionMode %* MaximallyReconvergesKHR
target triple = "spirv1.6-unknown-vulkan1.3-compute"

define void @main() "hlsl.shader"="compute" "hlsl.numthreads"="8,1,1" "enable-maximal-reconvergence"="true" {
  ret void
}
