// Tables of structs, strings and three-lane vectors are indexed at run time.
// ITEMS: 4
// EXPECT: 5701733 6422830 5832905 6554002 5 63 5 63
typedef struct { uchar small; short values[2]; } Entry;
constant Entry entries[2] = {{1, {100, 200}}, {2, {300, 400}}};
constant char text[] = "abcd", other[] = "WXYZ";
constant float3 corners[2] = {(float3)(1, 2, 3), (float3)(40, 50, 60)};

kernel void test(global uint *out, global const uint *in) {
  uint id = get_global_id(0);
  constant Entry *entry = entries + id % 2;
  out[id] = entry->small + entry->values[id / 2] + (id & 1 ? text : other)[id] * 65536;
  out[4 + id] = corners[id % 2].z + ((constant float *)corners)[id + 1 - id / 2 * 2];
}
