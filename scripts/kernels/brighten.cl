// Scales pixels of four bytes, with saturation.
__attribute__((reqd_work_group_size(64, 1, 1)))
kernel void test(global uchar4 *bright, global const uchar4 *dark, float gain) {
  size_t i = get_global_id(0);
  bright[i] = convert_uchar4_sat(convert_float4(dark[i]) * gain);
}
