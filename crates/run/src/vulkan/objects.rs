//! Buffers, images and samplers.

use ash::vk;

use super::bindings::Bindings;
use super::gpu::Gpu;
use crate::reflection::{Addressing, Filter, Kind, Resource, SamplerState};
use crate::{Data, Error, Result, formats};

/// What one descriptor refers to. The handles that it does not need are null.
#[derive(Default)]
pub(crate) struct Object {
    /// For an image, this carries the texels in and out.
    pub buffer: vk::Buffer,
    pub mapped: Option<*mut u8>,
    pub buffer_view: vk::BufferView,
    pub image: vk::Image,
    pub image_view: vk::ImageView,
    pub whole: vk::ImageSubresourceRange,
    /// Where each mip level lies in the buffer.
    pub levels: Vec<vk::BufferImageCopy>,
    pub sampler: vk::Sampler,
}

/// As many mip levels as `bytes` has room for, one after the other.
fn levels(first: vk::BufferImageCopy, texel_bytes: usize, bytes: usize) -> Vec<vk::BufferImageCopy> {
    let end = |level: &vk::BufferImageCopy| {
        let vk::Extent3D { width, height, depth } = level.image_extent;
        level.buffer_offset
            + u64::from(width * height * depth * level.image_subresource.layer_count) * texel_bytes as u64
    };
    let next = |level: &vk::BufferImageCopy| {
        let [width, height, depth] = [level.image_extent.width, level.image_extent.height, level.image_extent.depth]
            .map(|side| (side / 2).max(1));
        let layers = level.image_subresource.mip_level(level.image_subresource.mip_level + 1);
        let next = level.buffer_offset(end(level)).image_subresource(layers).image_extent(vk::Extent3D {
            width,
            height,
            depth,
        });
        (next.image_extent != level.image_extent && end(&next) <= bytes as u64).then_some(next)
    };
    std::iter::successors(Some(first), next).collect()
}

impl Gpu {
    pub(crate) fn create(&mut self, resource: &Resource, data: &Data) -> Result<Object> {
        match (resource.kind, data) {
            (Kind::Sampler, &Data::Sampler(state)) => {
                Ok(Object { sampler: self.sampler(state, resource.comparison)?, ..Object::default() })
            }
            (Kind::StorageBuffer | Kind::UniformBuffer, Data::Bytes(bytes)) => self.buffer(bytes),
            (Kind::UniformTexelBuffer | Kind::StorageTexelBuffer, Data::Texels { format, bytes, .. }) => {
                let object = self.buffer(bytes)?;
                let info =
                    vk::BufferViewCreateInfo::default().buffer(object.buffer).format(*format).range(vk::WHOLE_SIZE);
                let buffer_view = unsafe { self.device.create_buffer_view(&info, None) }?;
                self.on_drop(move |device| unsafe { device.destroy_buffer_view(buffer_view, None) });
                Ok(Object { buffer_view, ..object })
            }
            (Kind::SampledImage | Kind::StorageImage, Data::Texels { format, size, bytes }) => {
                self.image(resource, *format, *size, bytes)
            }
            _ => Err(Error::Invalid(format!("the data for binding {} is of the wrong kind", resource.binding))),
        }
    }

    /// Makes the buffers that have no descriptor, and fills them once their addresses are known.
    pub(super) fn create_addressed(&mut self, bindings: &mut Bindings) -> Result<Vec<Object>> {
        let objects: Vec<Object> = bindings.addressed.iter().map(|it| self.buffer(&it.bytes)).collect::<Result<_>>()?;
        let address = |object: &Object| unsafe {
            self.device.get_buffer_device_address(&vk::BufferDeviceAddressInfo::default().buffer(object.buffer))
        };
        bindings.place_addresses(&objects.iter().map(address).collect::<Vec<_>>())?;
        for (mapped, buffer) in objects.iter().filter_map(|object| object.mapped).zip(&bindings.addressed) {
            unsafe { mapped.copy_from(buffer.bytes.as_ptr(), buffer.bytes.len()) };
        }
        Ok(objects)
    }

    fn allocate(&mut self, needs: vk::MemoryRequirements, flags: vk::MemoryPropertyFlags) -> Result<vk::DeviceMemory> {
        let suits = |&index: &u32| {
            needs.memory_type_bits >> index & 1 != 0
                && self.memory.memory_types[index as usize].property_flags.contains(flags)
        };
        let index = (0..self.memory.memory_type_count).find(suits);
        let index = index.ok_or_else(|| Error::Lacking("the device has no suitable memory".to_owned()))?;
        let mut info = vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(index);
        let mut addressable = vk::MemoryAllocateFlagsInfo::default().flags(vk::MemoryAllocateFlags::DEVICE_ADDRESS);
        if self.has_addresses {
            info = info.push_next(&mut addressable);
        }
        let memory = unsafe { self.device.allocate_memory(&info, None) }?;
        self.on_drop(move |device| unsafe { device.free_memory(memory, None) });
        Ok(memory)
    }

    fn buffer(&mut self, bytes: &[u8]) -> Result<Object> {
        use vk::BufferUsageFlags as Usage;
        let usage = Usage::STORAGE_BUFFER
            | Usage::UNIFORM_BUFFER
            | Usage::STORAGE_TEXEL_BUFFER
            | Usage::UNIFORM_TEXEL_BUFFER
            | Usage::TRANSFER_SRC
            | Usage::TRANSFER_DST
            | if self.has_addresses { Usage::SHADER_DEVICE_ADDRESS } else { Usage::empty() };
        // A shader reaches even single bytes through whole words.
        let size = bytes.len().next_multiple_of(4).max(4);
        let buffer = unsafe {
            self.device.create_buffer(&vk::BufferCreateInfo::default().size(size as u64).usage(usage), None)
        }?;
        self.on_drop(move |device| unsafe { device.destroy_buffer(buffer, None) });
        let needs = unsafe { self.device.get_buffer_memory_requirements(buffer) };
        let memory =
            self.allocate(needs, vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT)?;
        unsafe { self.device.bind_buffer_memory(buffer, memory, 0) }?;
        let mapped =
            unsafe { self.device.map_memory(memory, 0, vk::WHOLE_SIZE, vk::MemoryMapFlags::empty()) }?.cast::<u8>();
        unsafe { mapped.copy_from(bytes.as_ptr(), bytes.len()) };
        unsafe { mapped.add(bytes.len()).write_bytes(0, size - bytes.len()) };
        Ok(Object { buffer, mapped: Some(mapped), ..Object::default() })
    }

    fn image(&mut self, resource: &Resource, format: vk::Format, mut size: [u32; 3], bytes: &[u8]) -> Result<Object> {
        use vk::{ImageType, ImageUsageFlags as Usage, ImageViewType as View};
        let texel = formats::texel(format)?;
        texel.check_size(size, bytes)?;
        let refuse = |why: String| Err(Error::Invalid(why));
        let (ty, view, layers) = match (resource.dimension.as_str(), resource.array) {
            _ if resource.multisampled => return refuse("only a render pass can fill a multisampled image".to_owned()),
            ("cube", false) => (ImageType::TYPE_2D, View::CUBE, std::mem::replace(&mut size[2], 1)),
            ("cube", true) => (ImageType::TYPE_2D, View::CUBE_ARRAY, std::mem::replace(&mut size[2], 1)),
            ("1d", false) => (ImageType::TYPE_1D, View::TYPE_1D, 1),
            ("1d", true) => (ImageType::TYPE_1D, View::TYPE_1D_ARRAY, std::mem::replace(&mut size[1], 1)),
            ("2d", false) => (ImageType::TYPE_2D, View::TYPE_2D, 1),
            ("2d", true) => (ImageType::TYPE_2D, View::TYPE_2D_ARRAY, std::mem::replace(&mut size[2], 1)),
            ("3d", _) => (ImageType::TYPE_3D, View::TYPE_3D, 1),
            (other, _) => return refuse(format!("this library has no {other} images")),
        };
        let extent = vk::Extent3D { width: size[0], height: size[1], depth: size[2] };
        if (ty != ImageType::TYPE_3D && extent.depth > 1) || (ty == ImageType::TYPE_1D && extent.height > 1) {
            return refuse(format!("a {} image is given too many dimensions", resource.dimension));
        }
        let aspect = if texel.channel_order == formats::DEPTH {
            vk::ImageAspectFlags::DEPTH
        } else {
            vk::ImageAspectFlags::COLOR
        };
        let first = vk::ImageSubresourceLayers::default().aspect_mask(aspect).layer_count(layers);
        let first = vk::BufferImageCopy::default().image_subresource(first).image_extent(extent);
        let levels = levels(first, texel.bytes, bytes.len());
        let whole = vk::ImageSubresourceRange::default()
            .aspect_mask(aspect)
            .level_count(levels.len() as u32)
            .layer_count(layers);
        let usage = if resource.kind == Kind::StorageImage { Usage::STORAGE } else { Usage::SAMPLED };
        let is_cube = resource.dimension == "cube";
        let info = vk::ImageCreateInfo::default()
            .flags(if is_cube { vk::ImageCreateFlags::CUBE_COMPATIBLE } else { vk::ImageCreateFlags::empty() })
            .image_type(ty)
            .format(format)
            .extent(extent)
            .mip_levels(whole.level_count)
            .array_layers(layers)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(usage | Usage::TRANSFER_SRC | Usage::TRANSFER_DST);
        let image = unsafe { self.device.create_image(&info, None) }?;
        self.on_drop(move |device| unsafe { device.destroy_image(image, None) });
        let memory = self
            .allocate(unsafe { self.device.get_image_memory_requirements(image) }, vk::MemoryPropertyFlags::empty())?;
        unsafe { self.device.bind_image_memory(image, memory, 0) }?;
        let info =
            vk::ImageViewCreateInfo::default().image(image).view_type(view).format(format).subresource_range(whole);
        let image_view = unsafe { self.device.create_image_view(&info, None) }?;
        self.on_drop(move |device| unsafe { device.destroy_image_view(image_view, None) });
        Ok(Object { image, image_view, whole, levels, ..self.buffer(bytes)? })
    }

    /// A sampler that compares passes a texel that is greater than the reference.
    fn sampler(&mut self, state: SamplerState, compares: bool) -> Result<vk::Sampler> {
        let mode = match state.addressing {
            Addressing::None | Addressing::ClampToEdge => vk::SamplerAddressMode::CLAMP_TO_EDGE,
            Addressing::ClampToBorder => vk::SamplerAddressMode::CLAMP_TO_BORDER,
            Addressing::Repeat => vk::SamplerAddressMode::REPEAT,
            Addressing::MirroredRepeat => vk::SamplerAddressMode::MIRRORED_REPEAT,
        };
        let filter = match state.filter {
            Filter::Nearest => vk::Filter::NEAREST,
            Filter::Linear => vk::Filter::LINEAR,
        };
        let info = vk::SamplerCreateInfo::default()
            .min_filter(filter)
            .mag_filter(filter)
            .address_mode_u(mode)
            .address_mode_v(mode)
            .address_mode_w(mode)
            .border_color(vk::BorderColor::FLOAT_TRANSPARENT_BLACK)
            .compare_enable(compares)
            .compare_op(vk::CompareOp::LESS)
            .max_lod(if state.normalized { vk::LOD_CLAMP_NONE } else { 0.0 })
            .unnormalized_coordinates(!state.normalized);
        let sampler = unsafe { self.device.create_sampler(&info, None) }?;
        self.on_drop(move |device| unsafe { device.destroy_sampler(sampler, None) });
        Ok(sampler)
    }
}
