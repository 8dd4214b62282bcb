// Private nodes that point at each other and into a buffer.
// EXPECT: 21 3
typedef struct Node { private struct Node *next; global uint *item; } Node;

kernel void test(global uint *out, global uint *in) {
  Node nodes[3];
  for (uint i = 0; i < in[1] - 1; i++) nodes[i] = (Node){i == 2 ? 0 : &nodes[i + 1], in + i + 1};
  for (private Node *node = nodes; node; node = node->next) {
    out[0] += *node->item;
    out[1]++;
  }
}
