// Each kind of image has its type, its capability and its queries. A constant sampler is a constant.
// CLANG: -cl-std=CL2.0
// CHECK-NOT: LinkageAttributes * Import
// CHECK: OpTypeImage %* 1D 0 1 0 0 Unknown ReadOnly
// CHECK: OpTypeImage %* 3D 0 0 0 0 Unknown WriteOnly
// CHECK: OpTypeImage %* 2D 1 0 0 0 Unknown ReadOnly
// CHECK: OpTypeImage %* Buffer 0 0 0 0 Unknown ReadWrite
// CHECK: OpConstantSampler %* Repeat 1 Linear
// CHECK: OpImageQuerySizeLod
// CHECK: OpImageQueryOrder
// CHECK: OpImageSampleExplicitLod
// CHECK: OpImageRead
// CHECK: OpImageWrite
constant sampler_t tiled = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT | CLK_FILTER_LINEAR;

kernel void kinds(read_only image1d_array_t layers, write_only image3d_t volume, read_only image2d_depth_t depth,
                  read_write image1d_buffer_t texels) {
  int4 place = get_image_dim(volume) + (int)get_image_array_size(layers);
  place.x += get_image_channel_order(depth);
  float near = read_imagef(depth, tiled, (float2)(0.5f));
  write_imagef(volume, place, near * read_imagef(texels, place.y));
}
