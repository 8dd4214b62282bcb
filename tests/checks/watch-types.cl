// Each source type prints as gdb has it, and a variable prints only when it changes.
typedef enum { RED, GREEN = 4, BLUE = -1 } Colour;
typedef struct { Colour colour; uchar letter; bool flag; short pair[2]; union { uint bits; float real; }; } Record;
kernel void test(global uint *out, global const uint *in) {
  Record record = {in[1], 'a', true, {-1, 2}, {0x3FC00000}};
  record.colour = in[2];
  record.letter = '\n';
  record.flag = in[0];
  int grid[2][2];
  grid[in[0]][0] = -5;
  char4 small = (char4)(-1, 2, 3, in[1]);
  char escaped = in[0] + 199;
  long wide = -(long)in[1] << 40;
  double third = 1.0 / (in[0] + 2);
  float tenth = in[0] * 0.1f;
  Colour colour = BLUE;
  out[0] = record.colour;
}
// FLAGS: --watch record,grid,small,escaped,wide,third,tenth,colour
// CLANG: -O0
// EXPECT: 7
// PRINTS-JUST: types.cl:5: record = {colour = GREEN, letter = 97 'a', flag = true, pair = {-1, 2}, {bits = 1069547520, real = 1.5}}
// PRINTS-JUST: types.cl:6: record = {colour = 7, letter = 97 'a', *
// PRINTS-JUST: types.cl:7: record = {colour = 7, letter = 10 '\n', *
// PRINTS-JUST: types.cl:10: grid = {{0, 0}, {-5, 0}}
// PRINTS-JUST: types.cl:11: small = {-1, 2, 3, 4}
// PRINTS-JUST: types.cl:12: escaped = -56 '\310'
// PRINTS-JUST: types.cl:13: wide = -4398046511104
// PRINTS-JUST: types.cl:14: third = 0.33333333333333331
// PRINTS-JUST: types.cl:15: tenth = 0.100000001
// PRINTS-JUST: types.cl:16: colour = BLUE
