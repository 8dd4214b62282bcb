/* reflect-dxil FILE: prints the variables of each constant buffer, as Microsoft's ID3D12ShaderReflection sees them.
 * It runs under Wine, beside dxcompiler.dll. */
#define COBJMACROS
#include <initguid.h>
#include <stdio.h>
#include <windows.h>

#include <d3d12shader.h>

typedef struct {
  const void *bytes;
  SIZE_T size;
  UINT encoding;
} Buffer;

/* The start of IDxcUtils in dxcapi.h. */
typedef struct Utilities Utilities;
struct Utilities {
  const struct {
    void *others[13];
    HRESULT (*reflect)(Utilities *, const Buffer *, const GUID *, void **);
  } *call;
};

static void print_type(ID3D12ShaderReflectionType *type) {
  D3D12_SHADER_TYPE_DESC about;
  type->lpVtbl->GetDesc(type, &about);
  if (about.Members == 0) printf(" type %d x %u", about.Type, about.Rows * about.Columns);
  printf(" [%u]", about.Elements);
  for (UINT position = 0; position < about.Members; position++) {
    ID3D12ShaderReflectionType *member = type->lpVtbl->GetMemberTypeByIndex(type, position);
    D3D12_SHADER_TYPE_DESC place;
    member->lpVtbl->GetDesc(member, &place);
    printf(" { at %u", place.Offset);
    print_type(member);
    printf(" }");
  }
}

int main(int count, char **arguments) {
  static char container[16 << 20];
  FILE *file = count == 2 ? fopen(arguments[1], "rb") : NULL;
  if (!file) return 1;
  Buffer buffer = {container, fread(container, 1, sizeof container, file), 0};

  typedef HRESULT (*Create)(const GUID *, const GUID *, void **);
  Create create = (Create)(void *)GetProcAddress(LoadLibraryA("dxcompiler.dll"), "DxcCreateInstance");
  GUID class_id, interface_id;
  IIDFromString(L"{6245D6AF-66E0-48FD-80B4-4D271796748C}", &class_id);
  IIDFromString(L"{4605C4CB-2019-492A-ADA4-65F20BB7D67F}", &interface_id);
  Utilities *utilities = NULL;
  ID3D12ShaderReflection *shader = NULL;
  if (!create || FAILED(create(&class_id, &interface_id, (void **)&utilities))) return 1;
  if (FAILED(utilities->call->reflect(utilities, &buffer, &IID_ID3D12ShaderReflection, (void **)&shader))) return 1;

  D3D12_SHADER_DESC about;
  shader->lpVtbl->GetDesc(shader, &about);
  for (UINT number = 0; number < about.ConstantBuffers; number++) {
    ID3D12ShaderReflectionConstantBuffer *constants = shader->lpVtbl->GetConstantBufferByIndex(shader, number);
    D3D12_SHADER_BUFFER_DESC whole;
    constants->lpVtbl->GetDesc(constants, &whole);
    if (whole.Type != D3D_CT_CBUFFER) continue;
    printf("%s: %u bytes\n", whole.Name, whole.Size);
    for (UINT position = 0; position < whole.Variables; position++) {
      ID3D12ShaderReflectionVariable *variable = constants->lpVtbl->GetVariableByIndex(constants, position);
      D3D12_SHADER_VARIABLE_DESC place;
      variable->lpVtbl->GetDesc(variable, &place);
      printf("  %s: %u bytes at %u, flags %u,", place.Name, place.Size, place.StartOffset, place.uFlags);
      print_type(variable->lpVtbl->GetType(variable));
      printf("\n");
    }
  }
  return 0;
}
