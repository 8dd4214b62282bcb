/* usage: compile IN OUT [OPTION VALUE]...
 * Compiles a file through the C API, and prints any reports that the options ask for. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "throughline.h"

static void *read_file(const char *path, size_t *size) {
  FILE *file = fopen(path, "rb");
  long length = file && fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
  void *bytes = length < 0 ? NULL : malloc((size_t)length + 1);
  if (bytes) {
    rewind(file);
    *size = fread(bytes, 1, (size_t)length, file);
  }
  if (file) fclose(file);
  return bytes;
}

static int write_file(const char *path, const void *bytes, size_t size) {
  FILE *file = fopen(path, "wb");
  if (!file) return 0;
  int is_whole = fwrite(bytes, 1, size, file) == size;
  return fclose(file) == 0 && is_whole;
}

/* The option "link" takes the path of a module. */
static throughline_status set_option(throughline_options *options, const char *name, const char *value) {
    if (!value || strcmp(name, "link") != 0)
        return throughline_options_set(options, name, value);
    size_t size = 0;
    void *module = read_file(value, &size);
    throughline_status status = throughline_options_link(options, value, module, size);
    free(module);
    return status;
}

int main(int argc, char **argv) {
  size_t size = 0;
  void *input = argc < 3 ? NULL : read_file(argv[1], &size);
  if (!input) {
    fprintf(stderr, "usage: compile IN OUT [OPTION VALUE]... (throughline %s)\n", throughline_version());
    return THROUGHLINE_USAGE_ERROR;
  }
  throughline_options *options = throughline_options_new();
  for (int i = 3; i < argc; i += 2) {
    if (set_option(options, argv[i], argv[i + 1]) != THROUGHLINE_OK) {
      fprintf(stderr, "the option %s is unknown or has a bad value\n", argv[i]);
      return THROUGHLINE_USAGE_ERROR;
    }
  }

  throughline_result *result = throughline_compile(input, size, options);
  throughline_status status = throughline_result_status(result);
  fputs(throughline_result_diagnostics(result), stderr);
    if (throughline_result_error_kind(result) == THROUGHLINE_ERROR_UNSUPPORTED)
        fputs("another target, or other options, may do\n", stderr);
  const void *output = throughline_result_output(result, &size);
  if (output && !write_file(argv[2], output, size)) {
    perror(argv[2]);
    status = THROUGHLINE_INPUT_ERROR;
  }
  if (throughline_result_reflection(result)) fputs(throughline_result_reflection(result), stdout);
  if (throughline_result_debug_report(result)) fputs(throughline_result_debug_report(result), stdout);

  throughline_result_free(result);
  throughline_options_free(options);
  free(input);
  return status;
}
