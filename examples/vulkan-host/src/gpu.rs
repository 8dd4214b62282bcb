//! The device, the pipeline and the dispatch.
//!
//! Every call of Vulkan is `unsafe`. Each object is used only with the device that made it, and is
//! destroyed once that device is idle.

use std::ffi::CString;

use ash::vk;

use crate::features::Features;
use crate::objects::Object;
use crate::reflection::{EntryPoint, Kind, Resource};
use crate::{Data, Launch, Result};

const COMPUTE: vk::ShaderStageFlags = vk::ShaderStageFlags::COMPUTE;

type Cleanup = Box<dyn FnOnce(&ash::Device)>;
/// A resource that has a descriptor, and the object for each of its members.
type Bound<'a> = (&'a Resource, Vec<Object>);

pub struct Gpu {
    /// Keeps the library loaded.
    _loader: ash::Entry,
    instance: ash::Instance,
    pub(crate) device: ash::Device,
    pub(crate) memory: vk::PhysicalDeviceMemoryProperties,
    pub(crate) has_addresses: bool,
    family: u32,
    /// The size that the pipeline must require, if the entry point asks for one.
    subgroup_size: Option<u32>,
    cleanups: Vec<Cleanup>,
}

impl Drop for Gpu {
    fn drop(&mut self) {
        // `submit` has waited for all work.
        self.cleanups.drain(..).rev().for_each(|cleanup| cleanup(&self.device));
        unsafe { self.device.destroy_device(None) };
        unsafe { self.instance.destroy_instance(None) };
    }
}

fn descriptor_type(kind: Kind) -> vk::DescriptorType {
    match kind {
        Kind::StorageBuffer => vk::DescriptorType::STORAGE_BUFFER,
        Kind::UniformBuffer | Kind::PushConstants => vk::DescriptorType::UNIFORM_BUFFER,
        Kind::UniformTexelBuffer => vk::DescriptorType::UNIFORM_TEXEL_BUFFER,
        Kind::StorageTexelBuffer => vk::DescriptorType::STORAGE_TEXEL_BUFFER,
        Kind::SampledImage => vk::DescriptorType::SAMPLED_IMAGE,
        Kind::StorageImage => vk::DescriptorType::STORAGE_IMAGE,
        Kind::Sampler => vk::DescriptorType::SAMPLER,
    }
}

/// Checks the entry point against the device's limits, and picks its size of sub-group.
fn fit(instance: &ash::Instance, physical: vk::PhysicalDevice, entry: &EntryPoint) -> Result<Option<u32>> {
    let mut of_1_3 = vk::PhysicalDeviceVulkan13Properties::default();
    let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut of_1_3);
    unsafe { instance.get_physical_device_properties2(physical, &mut properties) };
    if entry.shared_bytes > properties.properties.limits.max_compute_shared_memory_size {
        return Err(format!("the device has less than {} bytes of shared memory", entry.shared_bytes).into());
    }
    let wanted = match (entry.subgroup_size, entry.subgroup_sizes) {
        (Some(size), _) => vec![size],
        (None, Some(range)) => range.preferred.into_iter().chain(range.least..=range.greatest).collect(),
        (None, None) => return Ok(None),
    };
    let has =
        |size: &u32| size.is_power_of_two() && (of_1_3.min_subgroup_size..=of_1_3.max_subgroup_size).contains(size);
    let found = wanted.iter().copied().find(has).filter(|_| of_1_3.required_subgroup_size_stages.contains(COMPUTE));
    Ok(Some(found.ok_or_else(|| format!("the device has no sub-groups of {}", wanted[0]))?))
}

impl Gpu {
    /// Opens the first device, with the features that the launch needs and no others.
    pub fn open(launch: &Launch) -> Result<Self> {
        let loader = unsafe { ash::Entry::load() }.map_err(|error| format!("Vulkan is not installed: {error}"))?;
        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
        let instance =
            unsafe { loader.create_instance(&vk::InstanceCreateInfo::default().application_info(&application), None) }
                .map_err(|error| {
                    format!("no driver for Vulkan 1.3 starts ({error:?}); Mesa's lavapipe is one that needs no GPU")
                })?;
        let physical = *unsafe { instance.enumerate_physical_devices() }?.first().ok_or("there is no Vulkan device")?;
        let families = unsafe { instance.get_physical_device_queue_family_properties(physical) };
        let family = families.iter().position(|family| family.queue_flags.contains(vk::QueueFlags::COMPUTE));
        let family = family.ok_or("the device cannot compute")? as u32;

        let subgroup_size = fit(&instance, physical, &launch.entry)?;

        let mut features = Features::default();
        launch.features.iter().try_for_each(|name| features.enable(name))?;
        // A kernel that never follows its addresses needs no feature for them, but the host does.
        let has_addresses =
            !launch.addressed.is_empty() || launch.features.iter().any(|name| name == "bufferDeviceAddress");
        if has_addresses {
            features.enable("bufferDeviceAddress")?;
        }
        let extensions: Vec<_> = features.extensions.iter().map(|name| name.as_ptr()).collect();
        let mut features = features.chain();
        let queues = [vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(&[1.0])];
        let info = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_extension_names(&extensions)
            .push_next(&mut features);
        let device = unsafe { instance.create_device(physical, &info, None) }?;
        let memory = unsafe { instance.get_physical_device_memory_properties(physical) };
        Ok(Self {
            _loader: loader,
            instance,
            device,
            memory,
            has_addresses,
            family,
            subgroup_size,
            cleanups: Vec::new(),
        })
    }

    pub(crate) fn on_drop(&mut self, cleanup: impl FnOnce(&ash::Device) + 'static) {
        self.cleanups.push(Box::new(cleanup));
    }

    /// Has the driver compile a SPIR-V module, and runs nothing.
    pub fn build(mut self, module: &[u8], launch: &Launch) -> Result<()> {
        let (_, layout) = self.layouts(launch)?;
        self.pipeline(module, launch, layout).map(drop)
    }

    /// Runs a SPIR-V module, and copies every buffer and image back into `launch`.
    pub fn run(mut self, module: &[u8], launch: &mut Launch) -> Result<()> {
        let addressed = self.create_addressed(launch)?;
        let mut bound = Vec::<Bound>::new();
        let mut pushed = &[][..];
        for (resource, data) in launch.entry.resources.iter().zip(&launch.data) {
            match (resource.kind, &data[..]) {
                (Kind::PushConstants, [Data::Bytes(bytes)]) => pushed = bytes,
                (_, []) => return Err(format!("binding {} has no data", resource.binding).into()),
                _ => {
                    bound.push((resource, data.iter().map(|data| self.create(resource, data)).collect::<Result<_>>()?))
                }
            }
        }
        let (set_layouts, layout) = self.layouts(launch)?;
        let sets = self.descriptor_sets(&bound, &set_layouts)?;
        let pipeline = self.pipeline(module, launch, layout)?;

        let images = || bound.iter().flat_map(|bound| &bound.1).filter(|object| object.image != vk::Image::null());
        self.submit(|device, commands| unsafe {
            let general = vk::ImageLayout::GENERAL;
            let point = vk::PipelineBindPoint::COMPUTE;
            let [x, y, z] = launch.groups;
            barrier(device, commands, images());
            images().for_each(|it| device.cmd_copy_buffer_to_image(commands, it.buffer, it.image, general, &it.levels));
            barrier(device, commands, []);
            device.cmd_bind_pipeline(commands, point, pipeline);
            device.cmd_bind_descriptor_sets(commands, point, layout, 0, &sets, &[]);
            if !pushed.is_empty() {
                device.cmd_push_constants(commands, layout, COMPUTE, 0, pushed);
            }
            device.cmd_dispatch(commands, x, y, z);
            barrier(device, commands, []);
            images().for_each(|it| device.cmd_copy_image_to_buffer(commands, it.image, general, it.buffer, &it.levels));
            barrier(device, commands, []);
        })?;

        let has_descriptor = |pair: &(&Resource, _)| pair.0.kind != Kind::PushConstants;
        let data = launch.entry.resources.iter().zip(&mut launch.data).filter(has_descriptor).flat_map(|pair| pair.1);
        for (data, object) in data.zip(bound.iter().flat_map(|bound| &bound.1)) {
            if let (Data::Bytes(bytes) | Data::Texels { bytes, .. }, Some(mapped)) = (data, object.mapped) {
                unsafe { mapped.copy_to(bytes.as_mut_ptr(), bytes.len()) };
            }
        }
        for (mapped, buffer) in addressed.iter().filter_map(|object| object.mapped).zip(&mut launch.addressed) {
            unsafe { mapped.copy_to(buffer.bytes.as_mut_ptr(), buffer.bytes.len()) };
        }
        Ok(())
    }

    fn layouts(&mut self, launch: &Launch) -> Result<(Vec<vk::DescriptorSetLayout>, vk::PipelineLayout)> {
        let all = launch.entry.resources.iter().zip(&launch.data);
        let (pushed, bound): (Vec<_>, Vec<_>) = all.partition(|pair| pair.0.kind == Kind::PushConstants);
        let mut layouts = Vec::new();
        for set in 0..=bound.iter().map(|bound| bound.0.set).max().unwrap_or(0) {
            let binding = |(resource, data): &(&Resource, &Vec<Data>)| {
                let binding = vk::DescriptorSetLayoutBinding::default().binding(resource.binding).stage_flags(COMPUTE);
                binding
                    .descriptor_type(descriptor_type(resource.kind))
                    .descriptor_count(resource.count.max(data.len() as u32))
            };
            let bindings: Vec<_> = bound.iter().filter(|bound| bound.0.set == set).map(binding).collect();
            let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
            let layout = unsafe { self.device.create_descriptor_set_layout(&info, None) }?;
            self.on_drop(move |device| unsafe { device.destroy_descriptor_set_layout(layout, None) });
            layouts.push(layout);
        }
        let range =
            |pair: &(&Resource, _)| vk::PushConstantRange::default().stage_flags(COMPUTE).size(pair.0.size as u32);
        let ranges: Vec<_> = pushed.iter().map(range).filter(|range| range.size > 0).collect();
        let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&layouts).push_constant_ranges(&ranges);
        let layout = unsafe { self.device.create_pipeline_layout(&info, None) }?;
        self.on_drop(move |device| unsafe { device.destroy_pipeline_layout(layout, None) });
        Ok((layouts, layout))
    }

    fn descriptor_sets(
        &mut self,
        bound: &[Bound],
        layouts: &[vk::DescriptorSetLayout],
    ) -> Result<Vec<vk::DescriptorSet>> {
        let size = |bound: &Bound| vk::DescriptorPoolSize {
            ty: descriptor_type(bound.0.kind),
            descriptor_count: bound.1.len() as u32,
        };
        let sizes: Vec<_> = bound.iter().map(size).collect();
        let info = vk::DescriptorPoolCreateInfo::default().max_sets(layouts.len() as u32).pool_sizes(&sizes);
        let pool = unsafe { self.device.create_descriptor_pool(&info, None) }?;
        self.on_drop(move |device| unsafe { device.destroy_descriptor_pool(pool, None) });
        let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(layouts);
        let sets = unsafe { self.device.allocate_descriptor_sets(&info) }?;

        for (resource, objects) in bound {
            for (object, member) in objects.iter().zip(0..) {
                let buffer = [vk::DescriptorBufferInfo { buffer: object.buffer, offset: 0, range: vk::WHOLE_SIZE }];
                let sampler = object.sampler;
                let image_view = object.image_view;
                let view = [object.buffer_view];
                let image = [vk::DescriptorImageInfo { sampler, image_view, image_layout: vk::ImageLayout::GENERAL }];
                // Vulkan reads only the one of the three that the descriptor's type calls for.
                let write =
                    vk::WriteDescriptorSet::default().buffer_info(&buffer).image_info(&image).texel_buffer_view(&view);
                let write =
                    write.dst_set(sets[resource.set as usize]).dst_binding(resource.binding).dst_array_element(member);
                unsafe {
                    self.device.update_descriptor_sets(&[write.descriptor_type(descriptor_type(resource.kind))], &[])
                };
            }
        }
        Ok(sets)
    }

    fn pipeline(&mut self, module: &[u8], launch: &Launch, layout: vk::PipelineLayout) -> Result<vk::Pipeline> {
        let words = ash::util::read_spv(&mut std::io::Cursor::new(module))?;
        let module =
            unsafe { self.device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&words), None) }?;
        self.on_drop(move |device| unsafe { device.destroy_shader_module(module, None) });
        let mut entries = Vec::new();
        let mut values = Vec::new();
        for (id, bytes) in &launch.constants {
            entries.push(vk::SpecializationMapEntry {
                constant_id: *id,
                offset: values.len() as u32,
                size: bytes.len(),
            });
            values.extend(bytes);
        }
        let constants = vk::SpecializationInfo::default().map_entries(&entries).data(&values);
        let name = CString::new(&*launch.entry.name)?;
        let mut stage = vk::PipelineShaderStageCreateInfo::default()
            .stage(COMPUTE)
            .module(module)
            .name(&name)
            .specialization_info(&constants);
        let mut required = vk::PipelineShaderStageRequiredSubgroupSizeCreateInfo::default();
        if let Some(size) = self.subgroup_size {
            required.required_subgroup_size = size;
            stage = stage.push_next(&mut required);
            // VUID-VkPipelineShaderStageCreateInfo-pNext-02757
            if launch.workgroup_size[0].is_multiple_of(size) {
                stage.flags = vk::PipelineShaderStageCreateFlags::REQUIRE_FULL_SUBGROUPS;
            }
        }
        let info = [vk::ComputePipelineCreateInfo::default().stage(stage).layout(layout)];
        let made = unsafe { self.device.create_compute_pipelines(vk::PipelineCache::null(), &info, None) };
        let pipeline = made.map_err(|(_, error)| error)?[0];
        self.on_drop(move |device| unsafe { device.destroy_pipeline(pipeline, None) });
        Ok(pipeline)
    }

    /// Runs the commands that `record` writes, and waits for them.
    fn submit(&mut self, record: impl FnOnce(&ash::Device, vk::CommandBuffer)) -> Result<()> {
        let info = vk::CommandPoolCreateInfo::default().queue_family_index(self.family);
        let pool = unsafe { self.device.create_command_pool(&info, None) }?;
        self.on_drop(move |device| unsafe { device.destroy_command_pool(pool, None) });
        let device = &self.device;
        let info = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
        unsafe {
            let commands = device.allocate_command_buffers(&info)?;
            let queue = device.get_device_queue(self.family, 0);
            device.begin_command_buffer(commands[0], &vk::CommandBufferBeginInfo::default())?;
            record(device, commands[0]);
            device.end_command_buffer(commands[0])?;
            device.queue_submit(queue, &[vk::SubmitInfo::default().command_buffers(&commands)], vk::Fence::null())?;
            Ok(device.queue_wait_idle(queue)?)
        }
    }
}

/// Orders all that came before ahead of all that follows, and gives new images their layout.
unsafe fn barrier<'a>(
    device: &ash::Device,
    commands: vk::CommandBuffer,
    new_images: impl IntoIterator<Item = &'a Object>,
) {
    let all = vk::PipelineStageFlags::ALL_COMMANDS;
    let any = vk::AccessFlags::MEMORY_READ | vk::AccessFlags::MEMORY_WRITE;
    let memory = [vk::MemoryBarrier::default().src_access_mask(any).dst_access_mask(any)];
    let transition = vk::ImageMemoryBarrier::default().new_layout(vk::ImageLayout::GENERAL).dst_access_mask(any);
    let images: Vec<_> =
        new_images.into_iter().map(|new| transition.image(new.image).subresource_range(new.whole)).collect();
    let after = all | vk::PipelineStageFlags::HOST;
    unsafe { device.cmd_pipeline_barrier(commands, all, after, vk::DependencyFlags::empty(), &memory, &[], &images) };
}
