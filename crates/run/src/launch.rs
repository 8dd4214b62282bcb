//! What one launch is given, whichever API it is for. Nothing here calls a driver.

use ash::vk::Format;

use crate::reflection::{ArgumentKind, EntryPoint, Kind, Reflection, Resource, SamplerState};
use crate::{Api, Error, Result, formats};

/// Any size will do. The messages that do not fit are counted.
const LOG_BYTES: usize = 16 << 20;

/// What a resource or an argument holds.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Data {
    /// A buffer, or a value.
    Bytes(Vec<u8>),
    /// An image or a texel buffer.
    Texels {
        /// On OpenCL it stands for the same order and type of channels.
        format: Format,
        /// The last size of an array of images, or of a cube, is its number of layers.
        size: [u32; 3],
        /// On Vulkan, any bytes past the first mip level are the next ones.
        bytes: Vec<u8>,
    },
    /// A sampler.
    Sampler(SamplerState),
    /// This many bytes of local memory.
    Local(u32),
}

impl Data {
    /// The content of a buffer, a value or an image.
    pub fn bytes(&self) -> Option<&[u8]> {
        if let Self::Bytes(bytes) | Self::Texels { bytes, .. } = self { Some(bytes) } else { None }
    }

    pub(crate) fn bytes_mut(&mut self) -> Option<&mut [u8]> {
        if let Self::Bytes(bytes) | Self::Texels { bytes, .. } = self { Some(bytes) } else { None }
    }
}

/// A buffer that only a pointer within an argument leads to.
#[derive(Clone)]
pub(crate) struct Pointee {
    pub argument: usize,
    pub offset: usize,
    pub bytes: Vec<u8>,
}

/// One dispatch of one entry point.
#[derive(Clone)]
pub struct Launch {
    /// It has the text of the log's messages.
    pub(crate) json: String,
    api: Api,
    pub(crate) entry: EntryPoint,
    pub(crate) features: Vec<String>,
    pub(crate) keeps_subnormal_halves: bool,
    pub(crate) groups: [u32; 3],
    pub(crate) workgroup_size: [u32; 3],
    /// The hidden values are left out.
    pub(crate) arguments: Vec<Option<Data>>,
    /// For each resource that is no argument, its data: several if it is an array.
    pub(crate) resources: Vec<Vec<Data>>,
    pub(crate) constants: Vec<(u32, Vec<u8>)>,
    pub(crate) pointees: Vec<Pointee>,
    pub(crate) build_options: String,
    pub(crate) repeats: u32,
}

fn first_data(resource: &Resource) -> Vec<Data> {
    let bytes = match (resource.kind, resource.purpose.as_str()) {
        (Kind::UniformBuffer | Kind::PushConstants, _) => vec![0; resource.size],
        (_, "log") => vec![0; LOG_BYTES],
        (_, "globals") => resource.initial.iter().copied().chain(std::iter::repeat(0)).take(resource.size).collect(),
        _ if resource.counter_of.is_some() && resource.count == 1 => vec![0; 4],
        _ => return resource.state.map(Data::Sampler).into_iter().collect(),
    };
    vec![Data::Bytes(bytes)]
}

impl Launch {
    /// One work-group of the entry point with this name, from the text of a reflection file.
    pub fn new(reflection: &str, entry: &str) -> Result<Self> {
        let Reflection { target, features, capabilities, entry_points } = Reflection::read(reflection)?;
        let found = entry_points.into_iter().find(|known| known.name == entry);
        let entry = found.ok_or_else(|| Error::Invalid(format!("there is no entry point `{entry}`")))?;
        Ok(Self {
            json: reflection.to_owned(),
            api: target,
            features,
            keeps_subnormal_halves: capabilities.iter().any(|capability| capability == "DenormPreserve"),
            groups: [1; 3],
            workgroup_size: entry.workgroup_size.unwrap_or([1; 3]),
            arguments: vec![None; entry.arguments.len()],
            resources: entry.resources.iter().map(first_data).collect(),
            constants: Vec::new(),
            pointees: Vec::new(),
            build_options: String::new(),
            repeats: 1,
            entry,
        })
    }

    /// What the module was compiled for.
    pub fn api(&self) -> Api {
        self.api
    }

    /// What the reflection says of the entry point.
    pub fn entry(&self) -> &EntryPoint {
        &self.entry
    }

    /// `workgroup_size` counts only if the entry point leaves it to the host.
    pub fn set_size(&mut self, groups: [u32; 3], workgroup_size: [u32; 3]) {
        self.groups = groups;
        self.workgroup_size = self.entry.workgroup_size.unwrap_or(workgroup_size);
    }

    /// Runs the kernel this many times, at least once, on the same memory.
    pub fn set_repeats(&mut self, repeats: u32) {
        self.repeats = repeats.max(1);
    }

    /// For OpenCL's `clBuildProgram`, such as `-g -cl-opt-disable`. Vulkan has none.
    pub fn set_build_options(&mut self, options: &str) {
        options.clone_into(&mut self.build_options);
    }

    /// Sets a specialisation constant of the source.
    pub fn set_constant(&mut self, id: u32, bytes: &[u8]) {
        self.constants.retain(|constant| constant.0 != id);
        self.constants.push((id, bytes.to_vec()));
    }

    /// Sets an argument of a kernel.
    pub fn set_argument(&mut self, position: usize, data: Data) -> Result<()> {
        let wanted = self.entry.arguments.get(position);
        let wanted = wanted.ok_or_else(|| Error::Invalid(format!("there is no argument {position}")))?;
        let trouble = match (wanted.kind, &data) {
            (ArgumentKind::Value, Data::Bytes(bytes)) if bytes.len() != wanted.size => {
                format!("has {} bytes, and is given {}", wanted.size, bytes.len())
            }
            (ArgumentKind::Buffer | ArgumentKind::Address, Data::Bytes(bytes)) if bytes.is_empty() => {
                "cannot be an empty buffer".to_owned()
            }
            (ArgumentKind::Local, Data::Local(0)) => "cannot be 0 bytes of local memory".to_owned(),
            (ArgumentKind::Buffer | ArgumentKind::Address | ArgumentKind::Value, Data::Bytes(_))
            | (ArgumentKind::Image, Data::Texels { .. })
            | (ArgumentKind::Sampler, Data::Sampler(_))
            | (ArgumentKind::Local, Data::Local(_)) => {
                self.arguments[position] = Some(data);
                return Ok(());
            }
            (kind, _) => format!("is of the kind `{kind:?}`, which this data does not suit"),
        };
        Err(Error::Invalid(format!("argument {position} {trouble}")))
    }

    /// On Vulkan with device addresses: makes a buffer of `bytes`, and puts its address at `offset` in an argument, which
    /// is a buffer or a value that has been set.
    pub fn set_pointer(&mut self, position: usize, offset: usize, bytes: Vec<u8>) -> Result<()> {
        let kind = self.entry.arguments.get(position).map(|argument| argument.kind);
        let can_hold = self.api == Api::Vulkan && matches!(kind, Some(ArgumentKind::Address | ArgumentKind::Value));
        if !can_hold || self.argument(position).is_none_or(|holder| holder.len() < offset.saturating_add(8)) {
            return Err(Error::Invalid(format!("argument {position} cannot hold a device address at offset {offset}")));
        }
        self.pointees.push(Pointee { argument: position, offset, bytes });
        Ok(())
    }

    /// The bytes of an argument: after a run, as the kernel has left them.
    pub fn argument(&self, position: usize) -> Option<&[u8]> {
        self.arguments.get(position)?.as_ref()?.bytes()
    }

    /// On Vulkan, the bytes of a variable in global memory, to set before the run or to read after it.
    pub fn variable(&mut self, name: &str) -> Option<&mut [u8]> {
        self.resources().find_map(|(resource, data)| {
            let variable = resource.variables.iter().find(|variable| variable.name == name)?;
            data.first_mut()?.bytes_mut()?.get_mut(variable.offset..)?.get_mut(..variable.size)
        })
    }

    /// On Vulkan, each resource with its data. An HLSL shader has no arguments, only these. A kernel's arguments take
    /// the place of theirs.
    pub fn resources(&mut self) -> impl Iterator<Item = (&Resource, &mut Vec<Data>)> {
        self.entry.resources.iter().zip(&mut self.resources)
    }

    /// On Vulkan, binds a storage buffer that the reflection does not list.
    pub fn add_buffer(&mut self, set: u32, binding: u32, bytes: Vec<u8>) {
        self.entry.resources.push(Resource { set, binding, ..Resource::default() });
        self.resources.push(vec![Data::Bytes(bytes)]);
    }

    pub(crate) fn check_complete(&self) -> Result<()> {
        let is_missing = |position: &usize| {
            let wanted = &self.entry.arguments[*position];
            self.arguments[*position].is_none() && !(wanted.hidden && wanted.kind == ArgumentKind::Value)
        };
        if let Some(position) = (0..self.arguments.len()).find(is_missing) {
            return Err(Error::Invalid(format!("argument {position} is not set")));
        }
        if self.groups.contains(&0) || self.workgroup_size.contains(&0) {
            return Err(Error::Invalid("the launch has no work-items".to_owned()));
        }
        match self.entry.max_workgroup_items.filter(|&most| self.items_in_group() > most.into()) {
            Some(most) => Err(Error::Invalid(format!("the kernel is written for groups of at most {most} work-items"))),
            None => Ok(()),
        }
    }

    pub(crate) fn items_in_group(&self) -> u128 {
        self.workgroup_size.into_iter().map(u128::from).product()
    }

    /// Those of the module and those of the arguments.
    pub(crate) fn shared_bytes(&self) -> u64 {
        let local = |data: &Data| if let Data::Local(bytes) = data { Some(u64::from(*bytes)) } else { None };
        self.arguments.iter().flatten().filter_map(local).fold(self.entry.shared_bytes, u64::saturating_add)
    }

    /// The bytes of a value. Unless a hidden one has been set, it tells of another argument, or is 0.
    pub(crate) fn value(&self, position: usize) -> Result<Vec<u8>> {
        if let Some(given) = self.argument(position) {
            return Ok(given.to_vec());
        }
        let wanted = &self.entry.arguments[position];
        let subject = |position: Option<usize>| self.arguments.get(position?)?.as_ref();
        let subjects = [wanted.size_of, wanted.channel_order_of, wanted.channel_data_type_of, wanted.state_of];
        let number = match subjects.map(subject) {
            [Some(Data::Bytes(bytes)), ..] => bytes.len() as u64,
            [Some(&Data::Local(bytes)), ..] => bytes.into(),
            [_, Some(&Data::Texels { format, .. }), ..] => formats::texel(format)?.channel_order.into(),
            [.., Some(&Data::Texels { format, .. }), _] => formats::texel(format)?.channel_type.into(),
            [.., Some(Data::Sampler(state))] => state.bits().into(),
            _ => 0,
        };
        Ok(number.to_le_bytes().into_iter().chain(std::iter::repeat(0)).take(wanted.size).collect())
    }
}
