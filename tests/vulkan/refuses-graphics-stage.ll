; A stage other than compute is refused by name.
; ERROR: a pixel shader is not supported
target triple = "spirv1.6-unknown-vulkan1.3-pixel"

define void @main() "hlsl.shader"="pixel" {
  ret void
}
