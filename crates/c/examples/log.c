/* Prints what a kernel wrote to its log: log REFLECTION.json FILE */
#include <stdio.h>

#include "throughline.h"

static char reflection[1 << 20], buffer[1 << 20];

/* Leaves a NUL at the end. */
static size_t read_file(const char *path, char *bytes, size_t room) {
  FILE *file = fopen(path, "rb");
  if (file == NULL) {
    perror(path);
    return 0;
  }
  size_t size = fread(bytes, 1, room - 1, file);
  fclose(file);
  return size;
}

int main(int argc, char **argv) {
  if (argc != 3) {
    fprintf(stderr, "usage: log REFLECTION.json FILE\n");
    return THROUGHLINE_USAGE_ERROR;
  }
  read_file(argv[1], reflection, sizeof reflection);
  size_t size = read_file(argv[2], buffer, sizeof buffer);

  throughline_result *result = throughline_read_log(reflection, buffer, size);
  const void *text = throughline_result_output(result, &size);
  if (text != NULL) fwrite(text, 1, size, stdout);
  fputs(throughline_result_diagnostics(result), stderr);
  throughline_status status = throughline_result_status(result);
  throughline_result_free(result);
  return status;
}
