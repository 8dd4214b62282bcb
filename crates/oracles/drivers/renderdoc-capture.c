/* renderdoc-capture MODULE PREFIX: runs one work-item of `test(out, in)`, with 3i + 1 in word i of each buffer, under
 * RenderDoc's layer, which writes PREFIX_capture.rdc. A third buffer is for variables in global memory. */
#include <dlfcn.h>
#include <renderdoc_app.h>
#include <stdio.h>
#include <stdlib.h>
#include <vulkan/vulkan.h>

enum { WORDS = 64, BUFFERS = 3 };

#define REQUIRE(holds) ((holds) ? (void)0 : (fputs("failed: " #holds "\n", stderr), exit(1)))
#define VK(call) REQUIRE((call) == VK_SUCCESS)
#define INFO(type, tag, ...) &(Vk##type){.sType = VK_STRUCTURE_TYPE_##tag, __VA_ARGS__}

/* A device with every feature that it has. */
static VkDevice new_device(void) {
  VkInstance instance;
  VkPhysicalDevice chip;
  VkDevice device;
  VkApplicationInfo *application = INFO(ApplicationInfo, APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_3);
  VK(vkCreateInstance(INFO(InstanceCreateInfo, INSTANCE_CREATE_INFO, .pApplicationInfo = application), NULL, &instance));
  VK(vkEnumeratePhysicalDevices(instance, &(uint32_t){1}, &chip));
  void *later = INFO(PhysicalDeviceVulkan13Features, PHYSICAL_DEVICE_VULKAN_1_3_FEATURES);
  later = INFO(PhysicalDeviceVulkan12Features, PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, .pNext = later);
  VkPhysicalDeviceFeatures2 *features = INFO(PhysicalDeviceFeatures2, PHYSICAL_DEVICE_FEATURES_2, .pNext = later);
  vkGetPhysicalDeviceFeatures2(chip, features);
  void *queue = INFO(DeviceQueueCreateInfo, DEVICE_QUEUE_CREATE_INFO, .queueCount = 1, .pQueuePriorities = &(float){1});
  VK(vkCreateDevice(chip, INFO(DeviceCreateInfo, DEVICE_CREATE_INFO, .pNext = features, .queueCreateInfoCount = 1,
                               .pQueueCreateInfos = queue), NULL, &device));
  return device;
}

/* lavapipe has one kind of memory, which the host can see. */
static VkBuffer new_buffer(VkDevice device) {
  VkBuffer buffer;
  VkDeviceMemory memory;
  VkMemoryRequirements needs;
  uint32_t *words;
  VK(vkCreateBuffer(device, INFO(BufferCreateInfo, BUFFER_CREATE_INFO, .size = 4 * WORDS,
                                 .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT), NULL, &buffer));
  vkGetBufferMemoryRequirements(device, buffer, &needs);
  VK(vkAllocateMemory(device, INFO(MemoryAllocateInfo, MEMORY_ALLOCATE_INFO, .allocationSize = needs.size), NULL, &memory));
  VK(vkBindBufferMemory(device, buffer, memory, 0));
  VK(vkMapMemory(device, memory, 0, VK_WHOLE_SIZE, 0, (void **)&words));
  for (uint32_t index = 0; index < WORDS; index++) words[index] = 3 * index + 1;
  vkUnmapMemory(device, memory);
  return buffer;
}

static VkDescriptorSet new_set(VkDevice device, VkDescriptorSetLayout *layout) {
  const VkDescriptorType kind = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
  VkDescriptorSetLayoutBinding bindings[BUFFERS];
  for (uint32_t binding = 0; binding < BUFFERS; binding++)
    bindings[binding] = (VkDescriptorSetLayoutBinding){binding, kind, 1, VK_SHADER_STAGE_ALL};
  VkDescriptorPool pool;
  VkDescriptorSet set;
  VK(vkCreateDescriptorSetLayout(device, INFO(DescriptorSetLayoutCreateInfo, DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                              .bindingCount = BUFFERS, .pBindings = bindings), NULL, layout));
  VK(vkCreateDescriptorPool(device, INFO(DescriptorPoolCreateInfo, DESCRIPTOR_POOL_CREATE_INFO, .maxSets = 1, .poolSizeCount = 1,
                                         .pPoolSizes = &(VkDescriptorPoolSize){kind, BUFFERS}), NULL, &pool));
  VK(vkAllocateDescriptorSets(device, INFO(DescriptorSetAllocateInfo, DESCRIPTOR_SET_ALLOCATE_INFO, .descriptorPool = pool,
                                           .descriptorSetCount = 1, .pSetLayouts = layout), &set));
  for (uint32_t binding = 0; binding < BUFFERS; binding++) {
    VkDescriptorBufferInfo buffer = {new_buffer(device), 0, VK_WHOLE_SIZE};
    vkUpdateDescriptorSets(device, 1, INFO(WriteDescriptorSet, WRITE_DESCRIPTOR_SET, .dstSet = set, .dstBinding = binding,
                                           .descriptorCount = 1, .descriptorType = kind, .pBufferInfo = &buffer), 0, NULL);
  }
  return set;
}

static VkPipeline new_pipeline(VkDevice device, const char *path, VkPipelineLayout layout) {
  static uint32_t code[1 << 18];
  FILE *file = fopen(path, "rb");
  REQUIRE(file);
  size_t size = fread(code, 1, sizeof code, file);
  REQUIRE(feof(file));
  VkShaderModule module;
  VkPipeline pipeline;
  VK(vkCreateShaderModule(device, INFO(ShaderModuleCreateInfo, SHADER_MODULE_CREATE_INFO, .codeSize = size, .pCode = code),
                          NULL, &module));
  VkPipelineShaderStageCreateInfo *stage = INFO(PipelineShaderStageCreateInfo, PIPELINE_SHADER_STAGE_CREATE_INFO,
                                                .stage = VK_SHADER_STAGE_COMPUTE_BIT, .module = module, .pName = "test");
  VK(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, INFO(ComputePipelineCreateInfo, COMPUTE_PIPELINE_CREATE_INFO,
                                                              .stage = *stage, .layout = layout), NULL, &pipeline));
  return pipeline;
}

int main(int count, char **arguments) {
  REQUIRE(count == 3);
  VkDevice device = new_device();
  VkDescriptorSetLayout set_layout;
  VkDescriptorSet set = new_set(device, &set_layout);
  VkPipelineLayout layout;
  VK(vkCreatePipelineLayout(device, INFO(PipelineLayoutCreateInfo, PIPELINE_LAYOUT_CREATE_INFO, .setLayoutCount = 1,
                                         .pSetLayouts = &set_layout), NULL, &layout));
  VkPipeline pipeline = new_pipeline(device, arguments[1], layout);
  VkCommandPool pool;
  VkCommandBuffer commands;
  VkQueue queue;
  vkGetDeviceQueue(device, 0, 0, &queue);
  VK(vkCreateCommandPool(device, INFO(CommandPoolCreateInfo, COMMAND_POOL_CREATE_INFO), NULL, &pool));
  VK(vkAllocateCommandBuffers(device, INFO(CommandBufferAllocateInfo, COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = pool,
                                           .commandBufferCount = 1), &commands));

  void *layer = dlopen("librenderdoc.so", RTLD_NOW | RTLD_NOLOAD);
  RENDERDOC_API_1_4_1 *api;
  REQUIRE(layer && ((pRENDERDOC_GetAPI)dlsym(layer, "RENDERDOC_GetAPI"))(eRENDERDOC_API_Version_1_4_1, (void **)&api));
  api->SetCaptureFilePathTemplate(arguments[2]);
  api->StartFrameCapture(NULL, NULL);
  VK(vkBeginCommandBuffer(commands, INFO(CommandBufferBeginInfo, COMMAND_BUFFER_BEGIN_INFO)));
  vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
  vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0, 1, &set, 0, NULL);
  vkCmdDispatch(commands, 1, 1, 1);
  VK(vkEndCommandBuffer(commands));
  VK(vkQueueSubmit(queue, 1, INFO(SubmitInfo, SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands), VK_NULL_HANDLE));
  VK(vkQueueWaitIdle(queue));
  REQUIRE(api->EndFrameCapture(NULL, NULL));
  return 0;
}
