/* Asks Microsoft's DXIL validator and compiler, which lie beside this program. It runs under Wine.
 *
 *   dxc validate FILE...             each container must pass, and have the digest that the validator gives it
 *   dxc compile IN OUT PROFILE ...   compiles HLSL
 *   dxc assemble FILE                 the text must assemble
 */
#include "com.h"

INTERFACE_OF(Outcome, HRESULT (*status)(Outcome *, HRESULT *); HRESULT (*product)(Outcome *, Blob **);
             HRESULT (*messages)(Outcome *, Blob **););
INTERFACE_OF(Validator, HRESULT (*validate)(Validator *, Blob *, UINT32, Outcome **););
INTERFACE_OF(Assembler, HRESULT (*assemble)(Assembler *, Blob *, Outcome **););
INTERFACE_OF(Compiler, HRESULT (*compile)(Compiler *, Blob *, LPCWSTR name, LPCWSTR entry, LPCWSTR profile, LPWSTR *,
                                          UINT32, void *defines, UINT32, void *includer, Outcome **););

enum { SIGN_IN_PLACE = 1 };

/* Shows what a tool has to say, and stops if it has failed. */
static void require_success(HRESULT call, Outcome *const *result) {
  require(SUCCEEDED(call), "the call failed");
  Outcome *outcome = *result;
  HRESULT status = E_FAIL;
  Blob *messages = NULL;
  outcome->call->status(outcome, &status);
  if (SUCCEEDED(outcome->call->messages(outcome, &messages)) && messages)
    fwrite(messages->call->bytes(messages), 1, messages->call->size(messages), stderr);
  require(SUCCEEDED(status), "the input is refused");
}

static void validate(LPCWSTR path) {
  Validator *validator =
      instance("dxil.dll", L"{8CA3E215-F728-4CF3-8CDD-88AF917587A1}", L"{A6E82BD2-1FD7-4826-9811-2857E797F49A}");
  Blob *container = open_file(path);
  char *bytes = container->call->bytes(container), header[20];
  require(container->call->size(container) >= sizeof header, "the container is cut short");
  memcpy(header, bytes, sizeof header);
  memset(bytes + 4, 0, sizeof header - 4);
  Outcome *outcome = NULL;
  require_success(validator->call->validate(validator, container, SIGN_IN_PLACE, &outcome), &outcome);
  require(memcmp(header, bytes, sizeof header) == 0, "the digest is not the one that the validator gives");
}

static void compile(LPCWSTR source, LPCWSTR output, LPCWSTR profile, LPWSTR *arguments, int count) {
  Compiler *compiler =
      instance("dxcompiler.dll", L"{73E22D93-E6CE-47F3-B5BF-F0664F39C1B0}", L"{8C210BF3-011F-4422-8D70-6F9ACB8DB617}");
  Outcome *outcome = NULL;
  require_success(compiler->call->compile(compiler, open_file(source), L"shader.hlsl", L"main", profile, arguments, count,
                                          NULL, 0, NULL, &outcome), &outcome);
  Blob *product = NULL;
  outcome->call->product(outcome, &product);
  FILE *file = _wfopen(output, L"wb");
  require(product && file && fwrite(product->call->bytes(product), product->call->size(product), 1, file) && !fclose(file),
          "cannot write the output");
}

static void assemble(LPCWSTR text) {
  Assembler *assembler =
      instance("dxcompiler.dll", L"{D728DB68-F903-4F80-94CD-DCCF76EC7151}", L"{091F7A26-1C1F-4948-904B-E6E3A8A771D5}");
  Outcome *outcome = NULL;
  require_success(assembler->call->assemble(assembler, open_file(text), &outcome), &outcome);
}

int wmain(int count, wchar_t **arguments) {
  if (count == 3 && wcscmp(arguments[1], L"assemble") == 0) {
    assemble(arguments[2]);
    return 0;
  }
  if (count >= 5 && wcscmp(arguments[1], L"compile") == 0) {
    compile(arguments[2], arguments[3], arguments[4], arguments + 5, count - 5);
    return 0;
  }
  require(count >= 3 && wcscmp(arguments[1], L"validate") == 0, "usage: dxc validate FILE... | compile IN OUT PROFILE ... | assemble FILE");
  for (int position = 2; position < count; position++) validate(arguments[position]);
  return 0;
}
