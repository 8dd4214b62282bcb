//! From the names in a reflection file to the structs and the extensions that a device is opened with.

use std::ffi::CStr;

use ash::vk;

use crate::{Error, Result};

/// `field: struct, extension { "name" => member, … }`
macro_rules! features {
    (core { $($core_name:literal => $core_member:ident,)* }
     $($field:ident: $ty:ident, $extension:expr, { $($name:literal => $member:ident,)* })*) => {
        /// Each struct that is `Some` goes into the chain.
        #[derive(Default)]
        pub(crate) struct Features {
            core: vk::PhysicalDeviceFeatures,
            $($field: Option<vk::$ty<'static>>,)*
            pub extensions: Vec<&'static CStr>,
        }

        impl Features {
            pub fn enable(&mut self, name: &str) -> Result<()> {
                let extension: Option<&'static CStr> = match name {
                    $($core_name => {
                        self.core.$core_member = vk::TRUE;
                        None
                    })*
                    $($($name => {
                        self.$field.get_or_insert_default().$member = vk::TRUE;
                        $extension
                    })*)*
                    _ => return Err(Error::Invalid(format!("this library does not know the feature `{name}`"))),
                };
                self.extensions.extend(extension.filter(|extension| !self.extensions.contains(extension)));
                Ok(())
            }

            pub fn has(&self, name: &str) -> bool {
                match name {
                    $($core_name => self.core.$core_member == vk::TRUE,)*
                    $($($name => self.$field.is_some_and(|features| features.$member == vk::TRUE),)*)*
                    _ => false,
                }
            }

            /// Lets `query` overwrite each struct of the chain.
            pub fn fill(&mut self, query: impl FnOnce(&mut vk::PhysicalDeviceFeatures2)) {
                let mut all = self.chain();
                query(&mut all);
                self.core = all.features;
            }

            pub fn chain(&mut self) -> vk::PhysicalDeviceFeatures2<'_> {
                let mut all = vk::PhysicalDeviceFeatures2::default().features(self.core);
                $(if let Some(features) = &mut self.$field {
                    all = all.push_next(features);
                })*
                all
            }
        }
    };
}

features! {
    core {
        "shaderInt16" => shader_int16,
        "shaderInt64" => shader_int64,
        "shaderFloat64" => shader_float64,
        "imageCubeArray" => image_cube_array,
        "shaderImageGatherExtended" => shader_image_gather_extended,
        "shaderResourceMinLod" => shader_resource_min_lod,
        "shaderStorageImageMultisample" => shader_storage_image_multisample,
        "shaderStorageImageReadWithoutFormat" => shader_storage_image_read_without_format,
        "shaderStorageImageWriteWithoutFormat" => shader_storage_image_write_without_format,
        "shaderStorageImageExtendedFormats" => shader_storage_image_extended_formats,
        "shaderUniformBufferArrayDynamicIndexing" => shader_uniform_buffer_array_dynamic_indexing,
        "shaderSampledImageArrayDynamicIndexing" => shader_sampled_image_array_dynamic_indexing,
        "shaderStorageBufferArrayDynamicIndexing" => shader_storage_buffer_array_dynamic_indexing,
        "shaderStorageImageArrayDynamicIndexing" => shader_storage_image_array_dynamic_indexing,
        "robustBufferAccess" => robust_buffer_access,
    }
    of_1_1: PhysicalDeviceVulkan11Features, None, {
        "storageBuffer16BitAccess" => storage_buffer16_bit_access,
        "uniformAndStorageBuffer16BitAccess" => uniform_and_storage_buffer16_bit_access,
        "storagePushConstant16" => storage_push_constant16,
        "variablePointers" => variable_pointers,
        "variablePointersStorageBuffer" => variable_pointers_storage_buffer,
    }
    of_1_2: PhysicalDeviceVulkan12Features, None, {
        "scalarBlockLayout" => scalar_block_layout,
        "shaderInt8" => shader_int8,
        "shaderFloat16" => shader_float16,
        "storageBuffer8BitAccess" => storage_buffer8_bit_access,
        "uniformAndStorageBuffer8BitAccess" => uniform_and_storage_buffer8_bit_access,
        "storagePushConstant8" => storage_push_constant8,
        "shaderBufferInt64Atomics" => shader_buffer_int64_atomics,
        "shaderSharedInt64Atomics" => shader_shared_int64_atomics,
        "shaderSubgroupExtendedTypes" => shader_subgroup_extended_types,
        "subgroupBroadcastDynamicId" => subgroup_broadcast_dynamic_id,
        "bufferDeviceAddress" => buffer_device_address,
        "vulkanMemoryModel" => vulkan_memory_model,
        "vulkanMemoryModelDeviceScope" => vulkan_memory_model_device_scope,
        "runtimeDescriptorArray" => runtime_descriptor_array,
        "shaderUniformTexelBufferArrayDynamicIndexing" => shader_uniform_texel_buffer_array_dynamic_indexing,
        "shaderStorageTexelBufferArrayDynamicIndexing" => shader_storage_texel_buffer_array_dynamic_indexing,
        "shaderUniformBufferArrayNonUniformIndexing" => shader_uniform_buffer_array_non_uniform_indexing,
        "shaderSampledImageArrayNonUniformIndexing" => shader_sampled_image_array_non_uniform_indexing,
        "shaderStorageBufferArrayNonUniformIndexing" => shader_storage_buffer_array_non_uniform_indexing,
        "shaderStorageImageArrayNonUniformIndexing" => shader_storage_image_array_non_uniform_indexing,
        "shaderUniformTexelBufferArrayNonUniformIndexing" => shader_uniform_texel_buffer_array_non_uniform_indexing,
        "shaderStorageTexelBufferArrayNonUniformIndexing" => shader_storage_texel_buffer_array_non_uniform_indexing,
    }
    of_1_3: PhysicalDeviceVulkan13Features, None, {
        "maintenance4" => maintenance4,
        "subgroupSizeControl" => subgroup_size_control,
        "computeFullSubgroups" => compute_full_subgroups,
        "shaderIntegerDotProduct" => shader_integer_dot_product,
        "shaderZeroInitializeWorkgroupMemory" => shader_zero_initialize_workgroup_memory,
        "robustImageAccess" => robust_image_access,
    }
    reconvergence: PhysicalDeviceShaderMaximalReconvergenceFeaturesKHR, Some(c"VK_KHR_shader_maximal_reconvergence"), {
        "shaderMaximalReconvergence" => shader_maximal_reconvergence,
    }
    derivatives: PhysicalDeviceComputeShaderDerivativesFeaturesNV, Some(c"VK_KHR_compute_shader_derivatives"), {
        "computeDerivativeGroupQuads" => compute_derivative_group_quads,
        "computeDerivativeGroupLinear" => compute_derivative_group_linear,
    }
    wide_images: PhysicalDeviceShaderImageAtomicInt64FeaturesEXT, Some(c"VK_EXT_shader_image_atomic_int64"), {
        "shaderImageInt64Atomics" => shader_image_int64_atomics,
    }
    float_atomics: PhysicalDeviceShaderAtomicFloatFeaturesEXT, Some(c"VK_EXT_shader_atomic_float"), {
        "shaderBufferFloat32Atomics" => shader_buffer_float32_atomics,
        "shaderBufferFloat32AtomicAdd" => shader_buffer_float32_atomic_add,
        "shaderBufferFloat64Atomics" => shader_buffer_float64_atomics,
        "shaderBufferFloat64AtomicAdd" => shader_buffer_float64_atomic_add,
        "shaderSharedFloat32Atomics" => shader_shared_float32_atomics,
        "shaderSharedFloat32AtomicAdd" => shader_shared_float32_atomic_add,
        "shaderSharedFloat64Atomics" => shader_shared_float64_atomics,
        "shaderSharedFloat64AtomicAdd" => shader_shared_float64_atomic_add,
    }
    clocks: PhysicalDeviceShaderClockFeaturesKHR, Some(c"VK_KHR_shader_clock"), {
        "shaderSubgroupClock" => shader_subgroup_clock,
        "shaderDeviceClock" => shader_device_clock,
    }
    rotation: PhysicalDeviceShaderSubgroupRotateFeaturesKHR, Some(c"VK_KHR_shader_subgroup_rotate"), {
        "shaderSubgroupRotate" => shader_subgroup_rotate,
        "shaderSubgroupRotateClustered" => shader_subgroup_rotate_clustered,
    }
}
