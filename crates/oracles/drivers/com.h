/* How the drivers of Microsoft's libraries load and call them. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

/* The start of each COM interface in dxcapi.h. The first three methods are those of IUnknown. */
#define INTERFACE_OF(name, methods) \
  typedef struct name name;         \
  struct name { const struct { void *unknown[3]; methods } *call; }

INTERFACE_OF(Blob, void *(*bytes)(Blob *); SIZE_T (*size)(Blob *););
INTERFACE_OF(Library, void *others[2]; HRESULT (*open)(Library *, LPCWSTR, UINT32 *, Blob **);
             void *more[4]; HRESULT (*stream)(Library *, Blob *, void **););

static void require(int holds, const char *fault) {
  if (!holds) {
    fprintf(stderr, "%s\n", fault);
    exit(1);
  }
}

static void *instance(const char *library, LPCWSTR class_text, LPCWSTR interface_text) {
  typedef HRESULT (*Create)(const GUID *, const GUID *, void **);
  Create create = (Create)(void *)GetProcAddress(LoadLibraryA(library), "DxcCreateInstance");
  GUID class_id, interface_id;
  void *object = NULL;
  require(create && SUCCEEDED(IIDFromString(class_text, &class_id)) &&
              SUCCEEDED(IIDFromString(interface_text, &interface_id)) && SUCCEEDED(create(&class_id, &interface_id, &object)),
          "cannot load Microsoft's libraries");
  return object;
}

static Library *new_library(void) {
  return instance("dxcompiler.dll", L"{6245D6AF-66E0-48FD-80B4-4D271796748C}", L"{E5204DC7-D18C-4C3C-BDFB-851673980FE7}");
}

static Blob *open_file(LPCWSTR path) {
  Library *library = new_library();
  Blob *file = NULL;
  require(SUCCEEDED(library->call->open(library, path, NULL, &file)), "cannot read the input");
  return file;
}
