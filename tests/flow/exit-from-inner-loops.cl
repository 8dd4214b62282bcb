// Exits and continues that cross two loops reach the right place with the right values.
// ITEMS: 8
// EXPECT: 12003 54103 114203 192303 1240412 1240412 1240412 1240412
kernel void test(global uint *out, global const uint *in) {
  uint id = get_global_id(0), sum = 0, i, j = 0, k = 0;
  for (i = 0; i < in[1]; i++) {
    for (j = 0; j < in[1]; j++)
      for (k = 0; k < in[1]; k++) {
        if (i + j + k == id + 3) goto done;
        if (j * k == 2) goto next;
        sum += in[i + j + k];
      }
    sum *= 2;
  next:;
  }
  sum += 1000;
  done: out[id] = sum * 1000 + i * 100 + j * 10 + k;
}
