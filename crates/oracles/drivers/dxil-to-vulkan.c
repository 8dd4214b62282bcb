/* Turns a DXIL container on standard input into SPIR-V on standard output, with dxil-spirv.
 * A register space becomes a set. The binding is the register, plus 0 for `u`, 16 for `t`, 32 for `b` or 48 for `s`. */
#include <stdio.h>

#include "dxil_spirv_c.h"

enum Class { CLASS_U = 0, CLASS_T = 16, CLASS_B = 32, CLASS_S = 48 };

static dxil_spv_vulkan_binding binding_of(const dxil_spv_d3d_binding *resource, enum Class class) {
  int has_bytes =
      resource->kind == DXIL_SPV_RESOURCE_KIND_RAW_BUFFER || resource->kind == DXIL_SPV_RESOURCE_KIND_STRUCTURED_BUFFER;
  return (dxil_spv_vulkan_binding){
      .set = resource->register_space,
      .binding = class + resource->register_index,
      .descriptor_type = has_bytes ? DXIL_SPV_VULKAN_DESCRIPTOR_TYPE_SSBO : DXIL_SPV_VULKAN_DESCRIPTOR_TYPE_IDENTITY,
  };
}

static dxil_spv_bool bind_t(void *context, const dxil_spv_d3d_binding *resource, dxil_spv_srv_vulkan_binding *bound) {
  *bound = (dxil_spv_srv_vulkan_binding){.buffer_binding = binding_of(resource, CLASS_T)};
  return DXIL_SPV_TRUE;
}

static dxil_spv_bool bind_u(void *context, const dxil_spv_uav_d3d_binding *resource, dxil_spv_uav_vulkan_binding *bound) {
  *bound = (dxil_spv_uav_vulkan_binding){.buffer_binding = binding_of(&resource->d3d_binding, CLASS_U)};
  return DXIL_SPV_TRUE;
}

static dxil_spv_bool bind_b(void *context, const dxil_spv_d3d_binding *resource, dxil_spv_cbv_vulkan_binding *bound) {
  *bound = (dxil_spv_cbv_vulkan_binding){.vulkan.uniform_binding = binding_of(resource, CLASS_B)};
  return DXIL_SPV_TRUE;
}

static dxil_spv_bool bind_s(void *context, const dxil_spv_d3d_binding *resource, dxil_spv_vulkan_binding *bound) {
  *bound = binding_of(resource, CLASS_S);
  return DXIL_SPV_TRUE;
}

int main(void) {
  static char container[64 << 20];
  size_t size = fread(container, 1, sizeof container, stdin);
  dxil_spv_parsed_blob parsed;
  dxil_spv_converter converter;
  if (dxil_spv_parse_dxil_blob(container, size, &parsed) != DXIL_SPV_SUCCESS) return 1;
  if (dxil_spv_create_converter(parsed, &converter) != DXIL_SPV_SUCCESS) return 1;

  /* Buffers are bound from their starts, so the shader needs no table of offsets. */
  dxil_spv_option_ssbo_alignment alignment = {.base.type = DXIL_SPV_OPTION_SSBO_ALIGNMENT, .alignment = 1};
  dxil_spv_converter_add_option(converter, &alignment.base);
  /* Otherwise it takes every image that is both read and written to have one channel. */
  dxil_spv_option_typed_uav_read_without_format formats = {.base.type = DXIL_SPV_OPTION_TYPED_UAV_READ_WITHOUT_FORMAT, .supported = 1};
  dxil_spv_converter_add_option(converter, &formats.base);
  /* Otherwise it asks for NVIDIA's own extension. */
  dxil_spv_option_compute_shader_derivatives derivatives = {.base.type = DXIL_SPV_OPTION_COMPUTE_SHADER_DERIVATIVES, .supports_khr = 1};
  dxil_spv_converter_add_option(converter, &derivatives.base);
  dxil_spv_converter_set_sampler_remapper(converter, bind_s, NULL);
  dxil_spv_converter_set_srv_remapper(converter, bind_t, NULL);
  dxil_spv_converter_set_uav_remapper(converter, bind_u, NULL);
  dxil_spv_converter_set_cbv_remapper(converter, bind_b, NULL);

  dxil_spv_compiled_spirv module;
  if (dxil_spv_converter_run(converter) != DXIL_SPV_SUCCESS) return 1;
  if (dxil_spv_converter_get_compiled_spirv(converter, &module) != DXIL_SPV_SUCCESS) return 1;
  return fwrite(module.data, module.size, 1, stdout) != 1;
}
