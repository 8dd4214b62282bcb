/* Reads debug info through the interfaces that PIX uses, which are part of Microsoft's compiler. It runs under Wine.
 *
 *   pix ILDB LINE ANNOTATED   prints `NAME = rN` for each scalar that is in sight at LINE, or `NAME = none`,
 *                             and writes the bitcode in which PIX has numbered the registers
 */
#include "com.h"

#define METHOD(result, name, owner, ...) result (*name)(owner *, ##__VA_ARGS__)

INTERFACE_OF(Optimizer, void *others[2]; METHOD(HRESULT, run, Optimizer, Blob *, LPCWSTR *, UINT32, Blob **, Blob **););
INTERFACE_OF(DataSource, void *others[4]; METHOD(HRESULT, load, DataSource, void *);
             METHOD(HRESULT, open_session, DataSource, void **););
INTERFACE_OF(Type, void *others[2]; METHOD(HRESULT, unalias, Type, Type **););
INTERFACE_OF(Field, METHOD(HRESULT, name, Field, BSTR *); METHOD(HRESULT, type, Field, Type **););
INTERFACE_OF(StructType, void *of_type[3]; METHOD(HRESULT, count, StructType, DWORD *);
             METHOD(HRESULT, field, StructType, DWORD, Field **););
INTERFACE_OF(ArrayType, void *of_type[3]; METHOD(HRESULT, count, ArrayType, DWORD *);
             METHOD(HRESULT, element, ArrayType, Type **););
INTERFACE_OF(Storage, METHOD(HRESULT, field, Storage, LPCWSTR, Storage **); METHOD(HRESULT, index, Storage, DWORD, Storage **);
             METHOD(HRESULT, number, Storage, DWORD *); METHOD(HRESULT, is_alive, Storage););
INTERFACE_OF(Variable, METHOD(HRESULT, name, Variable, BSTR *); METHOD(HRESULT, type, Variable, Type **);
             METHOD(HRESULT, storage, Variable, Storage **););
INTERFACE_OF(Variables, METHOD(HRESULT, count, Variables, DWORD *); METHOD(HRESULT, get, Variables, DWORD, Variable **););
INTERFACE_OF(Places, METHOD(DWORD, count, Places); METHOD(DWORD, line, Places, DWORD););
INTERFACE_OF(DebugInfo, METHOD(HRESULT, variables, DebugInfo, DWORD, Variables **); void *others[4];
             METHOD(HRESULT, places, DebugInfo, DWORD, Places **););
INTERFACE_OF(Factory, METHOD(HRESULT, debug_info, Factory, DebugInfo **););

#define CALL(object, method, ...) require(SUCCEEDED((object)->call->method(object, ##__VA_ARGS__)), #method " fails")

enum { MOST_INSTRUCTIONS = 10000, LONGEST_NAME = 512 };

/* The same object behind another interface, or null. */
static void *as(void *object, LPCWSTR interface_text) {
  GUID id;
  void *other = NULL;
  IIDFromString(interface_text, &id);
  return SUCCEEDED(((IUnknown *)object)->lpVtbl->QueryInterface(object, &id, &other)) ? other : NULL;
}

static void print(LPCWSTR path, Type *type, Storage *storage) {
  for (Type *plain; type->call->unalias(type, &plain) == S_OK;) type = plain;
  StructType *record = as(type, L"{24C08C44-684B-4B1C-B41B-F8772383D074}");
  ArrayType *array = as(type, L"{9BA0D9D3-457B-426F-8019-9F3849982AA2}");
  DWORD count = 0, number;
  if (record) CALL(record, count, &count);
  if (array) CALL(array, count, &count);
  for (DWORD position = 0; position < count; position++) {
    wchar_t inner_path[LONGEST_NAME];
    Type *inner_type;
    Storage *inner;
    if (record) {
      Field *field;
      BSTR name;
      CALL(record, field, position, &field);
      CALL(field, name, &name);
      CALL(field, type, &inner_type);
      CALL(storage, field, name, &inner);
      swprintf(inner_path, LONGEST_NAME, L"%ls.%ls", path, name);
    } else {
      CALL(array, element, &inner_type);
      CALL(storage, index, position, &inner);
      swprintf(inner_path, LONGEST_NAME, L"%ls[%lu]", path, position);
    }
    print(inner_path, inner_type, inner);
  }
  if (count != 0) return;
  if (SUCCEEDED(storage->call->is_alive(storage)) && SUCCEEDED(storage->call->number(storage, &number)))
    printf("%ls = r%lu\n", path, number);
  else
    printf("%ls = none\n", path);
}

static DebugInfo *load(LPCWSTR path, LPCWSTR annotated_path) {
  LPCWSTR passes[] = {L"-opt-mod-passes", L"-dxil-dbg-value-to-dbg-declare", L"-dxil-annotate-with-virtual-regs"};
  Optimizer *optimizer =
      instance("dxcompiler.dll", L"{AE2CD79F-CC22-453F-9B6B-B124E7A5204C}", L"{25740E2E-9CBA-401B-9119-4FB42F39F270}");
  Blob *annotated, *log;
  CALL(optimizer, run, open_file(path), passes, ARRAYSIZE(passes), &annotated, &log);
  FILE *file = _wfopen(annotated_path, L"wb");
  require(file && fwrite(annotated->call->bytes(annotated), annotated->call->size(annotated), 1, file) && !fclose(file),
          "cannot write the output");

  DataSource *source =
      instance("dxcompiler.dll", L"{CD1F6B73-2AB0-484D-8EDC-EBE7A43CA09F}", L"{79F1BB5F-B66E-48E5-B6A9-1545C323CA3D}");
  Library *library = new_library();
  void *stream, *session;
  CALL(library, stream, annotated, &stream);
  CALL(source, load, stream);
  CALL(source, open_session, &session);
  Factory *factory = as(session, L"{9C2A040D-8068-44EC-8C68-8BFEF1B43789}");
  DebugInfo *info;
  require(factory != NULL, "the session has no debug info");
  CALL(factory, debug_info, &info);
  return info;
}

static DWORD first_instruction(DebugInfo *info, DWORD line) {
  for (DWORD instruction = 0;; instruction++) {
    Places *places;
    require(instruction < MOST_INSTRUCTIONS, "the line has no code");
    if (SUCCEEDED(info->call->places(info, instruction, &places)) && places->call->count(places) != 0 &&
        places->call->line(places, 0) == line)
      return instruction;
  }
}

int wmain(int count, wchar_t **arguments) {
  require(count == 4, "usage: pix ILDB LINE ANNOTATED");
  DebugInfo *info = load(arguments[1], arguments[3]);
  Variables *variables = NULL;
  DWORD variable_count;
  CALL(info, variables, first_instruction(info, _wtoi(arguments[2])), &variables);
  require(variables != NULL, "there is no list of variables");
  CALL(variables, count, &variable_count);
  for (DWORD position = 0; position < variable_count; position++) {
    Variable *variable;
    BSTR name;
    Type *type;
    Storage *storage;
    CALL(variables, get, position, &variable);
    CALL(variable, name, &name);
    CALL(variable, type, &type);
    CALL(variable, storage, &storage);
    print(name, type, storage);
  }
  return 0;
}
