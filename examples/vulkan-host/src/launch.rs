//! Puts each argument where the reflection file says that it goes. Nothing here calls Vulkan.

use ash::vk::Format;

use crate::reflection::{Argument, EntryPoint, Kind, Reflection, Resource, SamplerState};
use crate::{Result, formats};

/// What a resource or an argument holds.
#[derive(Clone)]
pub enum Data {
    /// A buffer, or a value.
    Bytes(Vec<u8>),
    /// An image or a texel buffer. The last size of an array of images, or of a cube, is its number of layers.
    /// Any bytes past the first mip level are the next ones.
    Texels {
        format: Format,
        size: [u32; 3],
        bytes: Vec<u8>,
    },
    Sampler(SamplerState),
    /// This many bytes of local memory.
    Local(u32),
}

impl Data {
    pub fn bytes(&self) -> Option<&[u8]> {
        if let Self::Bytes(bytes) | Self::Texels { bytes, .. } = self { Some(bytes) } else { None }
    }
}

/// One dispatch of one entry point.
pub struct Launch {
    pub(crate) entry: EntryPoint,
    pub(crate) features: Vec<String>,
    pub(crate) groups: [u32; 3],
    pub(crate) workgroup_size: [u32; 3],
    /// For each resource, its data: several if it is an array.
    pub(crate) data: Vec<Vec<Data>>,
    pub(crate) constants: Vec<(u32, Vec<u8>)>,
}

impl Launch {
    pub fn new(reflection: &str, entry: &str) -> Result<Self> {
        let reflection: Reflection = serde_json::from_str(reflection)?;
        if (reflection.version, reflection.target.as_str()) != (1, "vulkan") {
            return Err("the reflection file is not version 1, for Vulkan".into());
        }
        let found = reflection.entry_points.into_iter().find(|known| known.name == entry);
        let entry = found.ok_or_else(|| format!("there is no entry point `{entry}`"))?;
        let first_data = |resource: &Resource| match (resource.kind, resource.state) {
            (Kind::UniformBuffer | Kind::PushConstants, _) => vec![Data::Bytes(vec![0; resource.size])],
            (_, state) => state.map(Data::Sampler).into_iter().collect(),
        };
        Ok(Self {
            data: entry.resources.iter().map(first_data).collect(),
            workgroup_size: entry.workgroup_size.unwrap_or([1; 3]),
            entry,
            features: reflection.features,
            groups: [1; 3],
            constants: Vec::new(),
        })
    }

    /// `workgroup_size` counts only if the entry point leaves it to the host.
    pub fn set_size(&mut self, groups: [u32; 3], workgroup_size: [u32; 3]) {
        self.groups = groups;
        self.workgroup_size = self.entry.workgroup_size.unwrap_or(workgroup_size);
        for (id, size) in self.entry.workgroup_size_constants.into_iter().flatten().zip(workgroup_size) {
            self.set_constant(id, &size.to_le_bytes());
        }
    }

    pub fn set_constant(&mut self, id: u32, bytes: &[u8]) {
        self.constants.retain(|constant| constant.0 != id);
        self.constants.push((id, bytes.to_vec()));
    }

    /// Sets an argument of an OpenCL kernel.
    pub fn set_argument(&mut self, position: usize, data: Data) -> Result<()> {
        match (self.entry.arguments.get(position).copied(), data) {
            (Some(Argument::Local { size_constant }), Data::Local(bytes)) => {
                self.set_constant(size_constant, &bytes.to_le_bytes())
            }
            (Some(Argument::Value { resource, offset, size, .. }), Data::Bytes(value)) if value.len() == size => {
                if let [Data::Bytes(block)] = &mut self.data[resource][..] {
                    block[offset..offset + size].copy_from_slice(&value);
                }
            }
            (Some(Argument::Bound { resource, state_constant }), mut data) => {
                let is_told = self.tell_of(position, &data)?;
                // A kernel that knows the state scales the coordinates itself.
                if let Data::Sampler(state) = &mut data {
                    state_constant.into_iter().for_each(|id| self.set_constant(id, &state.bits().to_le_bytes()));
                    state.normalized |= is_told || state_constant.is_some();
                }
                self.data[resource] = vec![data];
            }
            _ => return Err(format!("this data does not suit argument {position}").into()),
        }
        Ok(())
    }

    /// Sets the hidden values that tell of an argument. Says whether there are any.
    fn tell_of(&mut self, position: usize, data: &Data) -> Result<bool> {
        let mut is_told = false;
        for (hidden, argument) in self.entry.arguments.clone().into_iter().enumerate() {
            let Argument::Value { channel_order_of, channel_data_type_of, state_of, .. } = argument else { continue };
            let word = match *data {
                Data::Texels { format, .. } if channel_order_of == Some(position) => {
                    formats::texel(format)?.channel_order
                }
                Data::Texels { format, .. } if channel_data_type_of == Some(position) => {
                    formats::texel(format)?.channel_type
                }
                Data::Sampler(state) if state_of == Some(position) => state.bits(),
                _ => continue,
            };
            self.set_argument(hidden, Data::Bytes(word.to_le_bytes().to_vec()))?;
            is_told = true;
        }
        Ok(is_told)
    }

    /// The bytes of a buffer or an image that is an argument.
    pub fn argument(&self, position: usize) -> Option<&[u8]> {
        let Argument::Bound { resource, .. } = *self.entry.arguments.get(position)? else { return None };
        self.data[resource].first()?.bytes()
    }

    pub fn entry(&self) -> &EntryPoint {
        &self.entry
    }

    /// Each resource with its data. An HLSL shader has no arguments, only these.
    pub fn resources(&mut self) -> impl Iterator<Item = (&Resource, &mut Vec<Data>)> {
        self.entry.resources.iter().zip(&mut self.data)
    }

    /// Binds something that the reflection file does not list.
    pub fn add_resource(&mut self, resource: Resource, data: Data) {
        self.entry.resources.push(resource);
        self.data.push(vec![data]);
    }
}
