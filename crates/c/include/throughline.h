/* throughline: compiles LLVM IR to SPIR-V or DXIL, with debug info that is never wrong.
 *
 * There is no global state. Any number of threads may compile at once, and may share options and
 * results as long as none of them changes or frees those meanwhile. No function aborts or unwinds
 * because of its input.
 */
#ifndef THROUGHLINE_H
#define THROUGHLINE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct throughline_options throughline_options;
typedef struct throughline_result throughline_result;

typedef enum {
  THROUGHLINE_OK = 0,
  /* The input is at fault, or uses something that the target does not support. */
  THROUGHLINE_INPUT_ERROR = 1,
  /* A pointer that may not be null was, or an option is unknown or has a bad value. */
  THROUGHLINE_USAGE_ERROR = 2,
  /* A bug in throughline. The diagnostics say what happened. */
  THROUGHLINE_INTERNAL_ERROR = 3
} throughline_status;

/* Why a compile failed, and so what can be done about it. Later versions may add kinds. */
typedef enum {
    THROUGHLINE_ERROR_NONE = 0,
    /* The input breaks the rules of its own format or language, or the arguments do not fit it. */
    THROUGHLINE_ERROR_INVALID = 1,
    /* The input is sound, but cannot be compiled for this target, or with these options. */
    THROUGHLINE_ERROR_UNSUPPORTED = 2,
    /* The input is past a stated limit of throughline or of the target. */
    THROUGHLINE_ERROR_LIMIT = 3,
    /* A bug in throughline. The status is then THROUGHLINE_INTERNAL_ERROR. */
    THROUGHLINE_ERROR_INTERNAL = 4
} throughline_error_kind;

/* The version of the library, such as "0.1.0". */
const char *throughline_version(void);

/* New options with every default. Free them with throughline_options_free. */
throughline_options *throughline_options_new(void);
void throughline_options_free(throughline_options *options);

/* Sets an option by the name of the command's flag:
 *
 *   "target"          "opencl", "vulkan", "dxil"
 *   "debug"           "none", "lines", "opencl", "nonsemantic"
 *   "emit"            "binary", "asm"
 *   "O"               "0", "1"
 *   "entry"           a name
 *   "workgroup-size"  "X,Y,Z"
 *   "shader-model"    "6.0" to "6.8"
 *   "spirv-version"   "1.0" to "1.6"
 *   "spirv-ext"       "+NAME,-NAME", added to those set before
 *   "local-bytes"     "N,N"
 *   "wavefront-size"  "32" or "64"
 *   "watch"           "NAME,FUNCTION::NAME,FILE:LINE" or "all", added to those set before
 *   "watch-item"      "X,Y,Z"
 *   "check"           "bounds,nan", added to those set before
 *   "global-offset", "buffer-addresses", "portable-halves",
 *   "embed-source", "reflect", "debug-report"    "true", "false"
 *
 * On an error, the options stay as they were. */
throughline_status throughline_options_set(throughline_options *options, const char *name, const char *value);

/* Adds a module to join to the input first, as --link does: `size` bytes of LLVM IR or SPIR-V.
 * `name` is what messages call it. Both are copied. A fault in it is reported by the compile. */
throughline_status throughline_options_link(throughline_options *options, const char *name, const void *module,
                                            size_t size);

/* Compiles `size` bytes of LLVM IR or SPIR-V. `options` may be null, for the defaults.
 * The result is never null. Free it with throughline_result_free. */
throughline_result *throughline_compile(const void *input, size_t size, const throughline_options *options);
void throughline_result_free(throughline_result *result);

/* Turns what a kernel has printed on Vulkan or Direct3D into text. `reflection` is the module's, and `buffer` holds
 * the `size` bytes of the resource whose purpose is "log". The result is never null. Its output is UTF-8 with no NUL
 * at its end, and its diagnostics say how many messages were lost. A damaged log is THROUGHLINE_INPUT_ERROR, and the
 * output still has the messages before the damage. */
throughline_result *throughline_read_log(const char *reflection, const void *buffer, size_t size);

throughline_status throughline_result_status(const throughline_result *result);

/* The kind of the first error, or THROUGHLINE_ERROR_NONE if the compile succeeded. */
throughline_error_kind throughline_result_error_kind(const throughline_result *result);

/* What the functions below return lasts until the result is freed. */

/* The output, aligned to 4 bytes, and in `*size` its length in bytes. Null if the compile failed. */
const void *throughline_result_output(const throughline_result *result, size_t *size);
/* The errors or the warnings, as UTF-8 text. Empty if there are none. */
const char *throughline_result_diagnostics(const throughline_result *result);
/* JSON, or null unless "reflect" was set and the compile succeeded. */
const char *throughline_result_reflection(const throughline_result *result);
/* JSON, or null unless "debug-report" was set and the compile succeeded. */
const char *throughline_result_debug_report(const throughline_result *result);

#ifdef __cplusplus
}
#endif

#endif
