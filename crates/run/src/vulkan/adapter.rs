//! Finds the physical devices, and opens one for a launch that it can run.

use std::ffi::CStr;
use std::sync::Arc;

use ash::vk;

use super::features::Features;
use super::gpu::Gpu;
use crate::device::Handle;
use crate::reflection::ArgumentKind;
use crate::{Api, Device, Error, Launch, Result};

struct Instance {
    /// Keeps the library loaded.
    _loader: ash::Entry,
    calls: ash::Instance,
}

impl Drop for Instance {
    fn drop(&mut self) {
        unsafe { self.calls.destroy_instance(None) };
    }
}

pub(crate) struct Adapter {
    instance: Arc<Instance>,
    physical: vk::PhysicalDevice,
    /// A family of queues that can compute.
    family: u32,
}

pub(crate) fn devices() -> Result<Vec<Device>> {
    let missing = |reason: &str| Api::Vulkan.no_device(reason);
    let loader = unsafe { ash::Entry::load() }.map_err(|_| missing("its loader is not installed"))?;
    let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
    let info = vk::InstanceCreateInfo::default().application_info(&application);
    let calls = unsafe { loader.create_instance(&info, None) }
        .map_err(|error| missing(&format!("no driver starts ({error:?})")))?;
    let instance = Arc::new(Instance { _loader: loader, calls });
    let describe = |physical: vk::PhysicalDevice| {
        let properties = unsafe { instance.calls.get_physical_device_properties(physical) };
        let families = unsafe { instance.calls.get_physical_device_queue_family_properties(physical) };
        let family = families.iter().position(|family| family.queue_flags.contains(vk::QueueFlags::COMPUTE))? as u32;
        (properties.api_version >= vk::API_VERSION_1_3).then_some(Device {
            name: properties.device_name_as_c_str().ok()?.to_string_lossy().into_owned(),
            is_cpu: properties.device_type == vk::PhysicalDeviceType::CPU,
            handle: Handle::Vulkan(Adapter { instance: instance.clone(), physical, family }),
        })
    };
    let all = unsafe { instance.calls.enumerate_physical_devices() }
        .map_err(|error| missing(&format!("no driver finds one ({error:?})")))?;
    let found: Vec<Device> = all.into_iter().filter_map(describe).collect();
    if found.is_empty() { Err(missing("no driver has Vulkan 1.3")) } else { Ok(found) }
}

impl Adapter {
    /// Whether it takes what `vload_half` and `vstore_half` become by default.
    pub(crate) fn converts_halves_exactly(&self) -> bool {
        let mut controls = vk::PhysicalDeviceFloatControlsProperties::default();
        let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut controls);
        unsafe { self.instance.calls.get_physical_device_properties2(self.physical, &mut properties) };
        controls.shader_denorm_preserve_float16 == vk::TRUE
            && controls.shader_rounding_mode_rte_float16 == vk::TRUE
            && controls.denorm_behavior_independence != vk::ShaderFloatControlsIndependence::NONE
            && self.features(&["shaderFloat16"]).is_ok()
    }

    /// Checks the launch against the device's limits, and picks its size of sub-group.
    fn fit(&self, launch: &Launch) -> Result<Option<u32>> {
        let mut of_1_3 = vk::PhysicalDeviceVulkan13Properties::default();
        let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut of_1_3);
        unsafe { self.instance.calls.get_physical_device_properties2(self.physical, &mut properties) };
        let limits = properties.properties.limits;
        let exceeds = |sizes: [u32; 3], most: [u32; 3]| sizes.iter().zip(&most).any(|(size, most)| size > most);
        let is_buffer = |position: &usize| launch.entry.arguments[*position].kind == ArgumentKind::Buffer;
        let mut buffers =
            (0..launch.arguments.len()).filter(is_buffer).filter_map(|position| launch.argument(position));
        let lack = if launch.shared_bytes() > limits.max_compute_shared_memory_size.into() {
            format!("less than {} bytes of shared memory", launch.shared_bytes())
        } else if launch.items_in_group() > limits.max_compute_work_group_invocations.into() {
            format!("groups of at most {} work-items", limits.max_compute_work_group_invocations)
        } else if exceeds(launch.workgroup_size, limits.max_compute_work_group_size) {
            format!("groups of at most {:?}", limits.max_compute_work_group_size)
        } else if exceeds(launch.groups, limits.max_compute_work_group_count) {
            format!("grids of at most {:?} groups", limits.max_compute_work_group_count)
        } else if buffers.any(|bytes| bytes.len() > limits.max_storage_buffer_range as usize) {
            format!("buffers of at most {} bytes", limits.max_storage_buffer_range)
        } else if launch.keeps_subnormal_halves && !self.converts_halves_exactly() {
            "no exact conversion of halves; compile with --portable-halves".to_owned()
        } else {
            let wanted = match (launch.entry.subgroup_size, launch.entry.subgroup_sizes) {
                (Some(size), _) => [size; 3],
                (None, Some(range)) => [range.preferred.unwrap_or(range.least), range.least, range.greatest],
                (None, None) => return Ok(None),
            };
            let [preferred, least, greatest] = wanted;
            let able = least.max(of_1_3.min_subgroup_size)..=greatest.min(of_1_3.max_subgroup_size);
            let mut sizes = [preferred].into_iter().chain(able.clone());
            let can_require = of_1_3.required_subgroup_size_stages.contains(vk::ShaderStageFlags::COMPUTE);
            match sizes.find(|size| size.is_power_of_two() && able.contains(size)).filter(|_| can_require) {
                Some(size) => return Ok(Some(size)),
                None => format!("no sub-groups of {preferred}"),
            }
        };
        Err(Error::Lacking(format!("the device has {lack}")))
    }

    /// Enables these features, or says which of them the device lacks.
    fn features(&self, names: &[&str]) -> Result<Features> {
        let calls = &self.instance.calls;
        let extensions = unsafe { calls.enumerate_device_extension_properties(self.physical) }?;
        let is_there = |wanted: &&CStr| extensions.iter().any(|it| it.extension_name_as_c_str() == Ok(*wanted));
        let mut wanted = Features::default();
        let mut lacking = Vec::new();
        for &name in names {
            wanted.enable(name)?;
            let mut asked = Features::default();
            asked.enable(name)?;
            // Only the struct of an extension that the device has may be asked about.
            let has_extension = asked.extensions.iter().all(is_there);
            if has_extension {
                asked.fill(|all| unsafe { calls.get_physical_device_features2(self.physical, all) });
            }
            lacking.extend((!has_extension || !asked.has(name)).then(|| format!("`{name}`")));
        }
        match lacking.is_empty() {
            true => Ok(wanted),
            false => Err(Error::Lacking(format!("the device lacks {}, which the kernel needs", lacking.join(" and ")))),
        }
    }

    /// With the features that the launch needs, and no others.
    pub(super) fn open(&self, launch: &Launch) -> Result<Gpu> {
        const ADDRESSES: &str = "bufferDeviceAddress";
        let subgroup_size = self.fit(launch)?;
        let mut names: Vec<&str> = launch.features.iter().map(String::as_str).collect();
        // A kernel that never follows its addresses needs no feature for them, but the host does.
        let takes_address = launch.entry.arguments.iter().any(|argument| argument.kind == ArgumentKind::Address);
        if (takes_address || !launch.pointees.is_empty()) && !names.contains(&ADDRESSES) {
            names.push(ADDRESSES);
        }
        let mut features = self.features(&names)?;
        let extensions: Vec<_> = features.extensions.iter().map(|name| name.as_ptr()).collect();
        let mut features = features.chain();
        let queues = [vk::DeviceQueueCreateInfo::default().queue_family_index(self.family).queue_priorities(&[1.0])];
        let info = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_extension_names(&extensions)
            .push_next(&mut features);
        let calls = &self.instance.calls;
        Ok(Gpu {
            device: unsafe { calls.create_device(self.physical, &info, None) }?,
            memory: unsafe { calls.get_physical_device_memory_properties(self.physical) },
            has_addresses: names.contains(&ADDRESSES),
            family: self.family,
            subgroup_size,
            cleanups: Vec::new(),
        })
    }
}
