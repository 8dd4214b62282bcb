//! An open device, its pipeline and the dispatch.

use std::ffi::CString;
use std::time::{Duration, Instant};

use ash::vk;

use super::bindings::Bindings;
use super::objects::Object;
use crate::reflection::{Kind, Resource};
use crate::{Data, Error, Launch, Result};

const COMPUTE: vk::ShaderStageFlags = vk::ShaderStageFlags::COMPUTE;

type Cleanup = Box<dyn FnOnce(&ash::Device)>;
/// A resource that has a descriptor, and the object for each of its members.
type Bound<'a> = (&'a Resource, Vec<Object>);

/// It runs once.
pub(super) struct Gpu {
    pub device: ash::Device,
    pub memory: vk::PhysicalDeviceMemoryProperties,
    pub has_addresses: bool,
    pub family: u32,
    /// The size that the pipeline must require, if the entry point asks for one.
    pub subgroup_size: Option<u32>,
    pub cleanups: Vec<Cleanup>,
}

impl Drop for Gpu {
    fn drop(&mut self) {
        // `submit` has waited for all work.
        self.cleanups.drain(..).rev().for_each(|cleanup| cleanup(&self.device));
        unsafe { self.device.destroy_device(None) };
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

impl Gpu {
    pub fn on_drop(&mut self, cleanup: impl FnOnce(&ash::Device) + 'static) {
        self.cleanups.push(Box::new(cleanup));
    }

    /// Has the driver compile a SPIR-V module, and runs nothing.
    pub fn build(mut self, module: &[u8], launch: &Launch, bindings: &Bindings) -> Result<()> {
        let (_, layout) = self.layouts(launch, bindings)?;
        self.pipeline(module, launch, bindings, layout).map(drop)
    }

    /// Runs a SPIR-V module, and copies every buffer and image back into `bindings`. Gives the time of the fastest repeat.
    pub fn run(mut self, module: &[u8], launch: &Launch, bindings: &mut Bindings) -> Result<Duration> {
        let addressed = self.create_addressed(bindings)?;
        let mut bound = Vec::<Bound>::new();
        let mut pushed = &[][..];
        for (resource, data) in launch.entry.resources.iter().zip(&bindings.data) {
            match (resource.kind, &data[..]) {
                (Kind::PushConstants, [Data::Bytes(bytes)]) if bytes.len() == resource.size => pushed = bytes,
                (_, all) if all.len() < resource.count.max(1) as usize => {
                    return Err(Error::Invalid(format!("binding {} lacks data", resource.binding)));
                }
                _ => {
                    bound.push((resource, data.iter().map(|data| self.create(resource, data)).collect::<Result<_>>()?))
                }
            }
        }
        let (set_layouts, layout) = self.layouts(launch, bindings)?;
        let sets = self.descriptor_sets(&bound, &set_layouts)?;
        let pipeline = self.pipeline(module, launch, bindings, layout)?;

        let images = || bound.iter().flat_map(|bound| &bound.1).filter(|object| object.image != vk::Image::null());
        let general = vk::ImageLayout::GENERAL;
        self.submit(1, |device, commands| unsafe {
            barrier(device, commands, images());
            images().for_each(|it| device.cmd_copy_buffer_to_image(commands, it.buffer, it.image, general, &it.levels));
        })?;
        let time = self.submit(launch.repeats, |device, commands| unsafe {
            let point = vk::PipelineBindPoint::COMPUTE;
            let [x, y, z] = launch.groups;
            device.cmd_bind_pipeline(commands, point, pipeline);
            device.cmd_bind_descriptor_sets(commands, point, layout, 0, &sets, &[]);
            if !pushed.is_empty() {
                device.cmd_push_constants(commands, layout, COMPUTE, 0, pushed);
            }
            device.cmd_dispatch(commands, x, y, z);
        })?;
        self.submit(1, |device, commands| unsafe {
            images().for_each(|it| device.cmd_copy_image_to_buffer(commands, it.image, general, it.buffer, &it.levels));
        })?;

        let has_descriptor = |pair: &(&Resource, _)| pair.0.kind != Kind::PushConstants;
        let data = launch.entry.resources.iter().zip(&mut bindings.data).filter(has_descriptor).flat_map(|pair| pair.1);
        for (data, object) in data.zip(bound.iter().flat_map(|bound| &bound.1)) {
            if let (Data::Bytes(bytes) | Data::Texels { bytes, .. }, Some(mapped)) = (data, object.mapped) {
                unsafe { mapped.copy_to(bytes.as_mut_ptr(), bytes.len()) };
            }
        }
        for (mapped, buffer) in addressed.iter().filter_map(|object| object.mapped).zip(&mut bindings.addressed) {
            unsafe { mapped.copy_to(buffer.bytes.as_mut_ptr(), buffer.bytes.len()) };
        }
        Ok(time)
    }

    fn layouts(
        &mut self,
        launch: &Launch,
        bindings: &Bindings,
    ) -> Result<(Vec<vk::DescriptorSetLayout>, vk::PipelineLayout)> {
        let all = launch.entry.resources.iter().zip(&bindings.data);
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
        // Older drivers want a pool that holds something.
        let spare = vk::DescriptorPoolSize { ty: vk::DescriptorType::STORAGE_BUFFER, descriptor_count: 1 };
        let sizes = [&sizes[..], &[spare]].concat();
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

    fn pipeline(
        &mut self,
        module: &[u8],
        launch: &Launch,
        bindings: &Bindings,
        layout: vk::PipelineLayout,
    ) -> Result<vk::Pipeline> {
        let words = ash::util::read_spv(&mut std::io::Cursor::new(module))
            .map_err(|error| Error::Invalid(format!("the module is not SPIR-V: {error}")))?;
        let module =
            unsafe { self.device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&words), None) }?;
        self.on_drop(move |device| unsafe { device.destroy_shader_module(module, None) });
        let mut entries = Vec::new();
        let mut values = Vec::new();
        for (id, bytes) in &bindings.constants {
            entries.push(vk::SpecializationMapEntry {
                constant_id: *id,
                offset: values.len() as u32,
                size: bytes.len(),
            });
            values.extend(bytes);
        }
        let constants = vk::SpecializationInfo::default().map_entries(&entries).data(&values);
        let name = CString::new(&*launch.entry.name).map_err(|_| Error::Invalid("a name has a NUL".to_owned()))?;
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

    /// Runs the commands that `record` writes, and waits for them. Gives the time of the fastest repeat.
    fn submit(&mut self, repeats: u32, record: impl FnOnce(&ash::Device, vk::CommandBuffer)) -> Result<Duration> {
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
            barrier(device, commands[0], []);
            device.end_command_buffer(commands[0])?;
            (0..repeats).try_fold(Duration::MAX, |fastest, _| {
                let start = Instant::now();
                device.queue_submit(
                    queue,
                    &[vk::SubmitInfo::default().command_buffers(&commands)],
                    vk::Fence::null(),
                )?;
                device.queue_wait_idle(queue)?;
                Ok(fastest.min(start.elapsed()))
            })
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
