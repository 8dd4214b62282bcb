// Each word counts the work-items that got one function right. The last sub-group is not full.
// ITEMS: 20
// TARGETS: vulkan dxil
// CLANG: -cl-std=CL2.0 -Xclang -cl-ext=+all -Dcl_intel_subgroups -include opencl-c.h -O2
// EXPECT: 20 20 20 20 20 20 20 20 20 20 20 20 20 20 20 20 20 20 20 20 20 20 20
#define RIGHT(holds) atomic_add(out++, (holds))
#define VALUE(lane) ((first + (lane)) * 37 % 23)

kernel void test(global uint *out, global const uint *in) {
  uint lane = get_sub_group_local_id(), size = get_sub_group_size(), full = get_max_sub_group_size();
  uint first = get_local_id(0) - lane, x = VALUE(lane), one = in[0];
  RIGHT(get_sub_group_id() == first / full && get_num_sub_groups() == (19 + full) / full);
  RIGHT(size == min(full, 20 - first));
  sub_group_barrier(CLK_LOCAL_MEM_FENCE);
  RIGHT(sub_group_shuffle_xor(x, one) == VALUE(lane ^ 1));
  RIGHT((sub_group_shuffle_up((long)x << 32, one) >> 32 == VALUE(lane - 1)) | (lane == 0));
  RIGHT((sub_group_shuffle_down((uchar)x, one) == VALUE(lane + 1)) | (lane + 1 == size));
  RIGHT(sub_group_clustered_rotate(x, one, 4) == VALUE((lane & ~3) | ((lane + 1) & 3)));
  RIGHT(sub_group_non_uniform_all_equal(first) && !sub_group_non_uniform_all_equal(lane));
  uint4 odd = sub_group_ballot(lane & 1);
  RIGHT(sub_group_ballot_bit_count(odd) == size / 2 && sub_group_inverse_ballot(odd) == (lane & 1));
  RIGHT(sub_group_ballot_exclusive_scan(odd) == lane / 2 && sub_group_ballot_inclusive_scan(odd) == (lane + 1) / 2);
  RIGHT(sub_group_ballot_find_lsb(odd) == 1 && sub_group_ballot_find_msb(odd | (uint4)(0, 0, 0, one)) == size - 1);
  RIGHT(sub_group_ballot_bit_extract((uint4)(0, 0, 2, 0), 64 + one));
  RIGHT(get_sub_group_eq_mask().x == 1u << lane && get_sub_group_lt_mask().x == (1u << lane) - 1);
  RIGHT(sub_group_ballot_bit_count(get_sub_group_gt_mask()) == full - 1 - lane && get_sub_group_ge_mask().w == 0);

  // Every third lane stays out of these.
  uint product = 1, most = 0, mixed = 0, cluster = 0, any_large = 0;
  int least = INT_MAX;
  for (uint other = 0; other < size; other++) {
    if (other % 3 == 1) continue;
    uint value = VALUE(other);
    if (other < lane) least = min(least, (int)value - 9), any_large |= value > 15;
    if (other <= lane) product *= value | 1, most = max(most, value);
    if (other / 4 == lane / 4) cluster += value;
    mixed ^= value;
  }
  uint wrong = 0;
  if (lane % 3 != 1) {
    wrong |= (sub_group_non_uniform_scan_exclusive_min((int)x - 9) != least) << 0;
    wrong |= (sub_group_non_uniform_scan_inclusive_mul(x | 1) != product) << 1;
    wrong |= (sub_group_non_uniform_scan_inclusive_max((float)x) != most) << 2;
    wrong |= (sub_group_non_uniform_reduce_xor(x) != mixed) << 3;
    wrong |= (sub_group_clustered_reduce_add(x, 4) != cluster) << 4;
    wrong |= (sub_group_non_uniform_scan_exclusive_logical_or(x > 15) != any_large) << 5;
    wrong |= (sub_group_elect() != (lane == 0)) << 6;
  }
  for (uint check = 0; check < 7; check++) RIGHT(!(wrong >> check & 1));

  RIGHT((intel_sub_group_shuffle_down(x, x + 100, full - one) == VALUE(lane - 1) + 100) | (lane == 0));
  RIGHT((intel_sub_group_shuffle_up(x + 100, x, one) == (lane ? VALUE(lane - 1) : VALUE(full - 1) + 100)) | (size < full));
  RIGHT(all(intel_sub_group_block_read2(in) == (uint2)(in[lane], in[lane + full])));
}
