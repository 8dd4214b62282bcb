//! Puts each argument where the reflection file says that it goes. Nothing here calls Vulkan.

use ash::vk::Format;

use crate::reflection::{Argument, EntryPoint, Kind, Reflection, Resource, SamplerState};
use crate::{Result, formats};

/// Any size will do. The messages that do not fit are counted.
const LOG_BYTES: usize = 1 << 20;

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
    /// It has the text of the log's messages.
    reflection: String,
    pub(crate) entry: EntryPoint,
    pub(crate) features: Vec<String>,
    pub(crate) groups: [u32; 3],
    pub(crate) workgroup_size: [u32; 3],
    /// For each resource, its data: several if it is an array.
    pub(crate) data: Vec<Vec<Data>>,
    pub(crate) constants: Vec<(u32, Vec<u8>)>,
    /// The buffers that are reached by their device addresses.
    pub(crate) addressed: Vec<Addressed>,
}

pub(crate) struct Addressed {
    argument: Option<usize>,
    pub bytes: Vec<u8>,
    /// Where its address goes, once it has one.
    pub pointers: Vec<(Holder, usize)>,
}

/// What holds a pointer, by its position among the resources or among the addressed buffers.
#[derive(Clone, Copy)]
pub(crate) enum Holder {
    Resource(usize),
    Addressed(usize),
}

impl Launch {
    pub fn new(json: &str, entry: &str) -> Result<Self> {
        // Another target's has other fields, so this comes first.
        let whole: serde_json::Value =
            serde_json::from_str(json).map_err(|error| format!("the reflection file is not JSON: {error}"))?;
        if whole["version"] != 1 || whole["target"] != "vulkan" {
            return Err("the reflection file is not version 1, for Vulkan".into());
        }
        let reflection: Reflection = serde_json::from_value(whole)?;
        let found = reflection.entry_points.into_iter().find(|known| known.name == entry);
        let entry = found.ok_or_else(|| format!("there is no entry point `{entry}`"))?;
        let first_data = |resource: &Resource| match (resource.kind, resource.state) {
            (Kind::UniformBuffer | Kind::PushConstants, _) => vec![Data::Bytes(vec![0; resource.size])],
            _ if resource.purpose == "log" => vec![Data::Bytes(vec![0; LOG_BYTES])],
            _ if resource.purpose == "globals" => {
                let mut bytes = resource.initial.clone();
                bytes.resize(resource.size, 0);
                vec![Data::Bytes(bytes)]
            }
            (_, state) => state.map(Data::Sampler).into_iter().collect(),
        };
        Ok(Self {
            reflection: json.to_owned(),
            data: entry.resources.iter().map(first_data).collect(),
            workgroup_size: entry.workgroup_size.unwrap_or([1; 3]),
            entry,
            features: reflection.features,
            groups: [1; 3],
            constants: Vec::new(),
            addressed: Vec::new(),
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
                size_constant.into_iter().for_each(|id| self.set_constant(id, &bytes.to_le_bytes()))
            }
            (Some(Argument::Address { resource, offset }), Data::Bytes(bytes)) => {
                let pointers = vec![(Holder::Resource(resource), offset)];
                self.addressed.push(Addressed { argument: Some(position), bytes, pointers });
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

    /// Makes a buffer of `bytes`, and puts its address at `offset` in an argument: a buffer or a value that is set.
    pub fn set_pointer(&mut self, position: usize, offset: usize, bytes: Vec<u8>) -> Result<()> {
        let pointer = match (self.entry.arguments.get(position), self.addressed_argument(position)) {
            (Some(&Argument::Value { resource, offset: start, size, .. }), _) if offset + 8 <= size => {
                (Holder::Resource(resource), start + offset)
            }
            (_, Some(index)) if offset + 8 <= self.addressed[index].bytes.len() => (Holder::Addressed(index), offset),
            _ => return Err(format!("argument {position} has no room for a pointer at offset {offset}").into()),
        };
        self.addressed.push(Addressed { argument: None, bytes, pointers: vec![pointer] });
        Ok(())
    }

    fn addressed_argument(&self, position: usize) -> Option<usize> {
        self.addressed.iter().rposition(|buffer| buffer.argument == Some(position))
    }

    /// Writes the address of each addressed buffer wherever it is wanted.
    pub(crate) fn place_addresses(&mut self, addresses: &[u64]) {
        for (index, address) in addresses.iter().enumerate() {
            for (holder, offset) in self.addressed[index].pointers.clone() {
                let bytes = match holder {
                    Holder::Addressed(index) => &mut self.addressed[index].bytes,
                    Holder::Resource(index) => match &mut self.data[index][..] {
                        [Data::Bytes(block)] => block,
                        _ => continue,
                    },
                };
                bytes[offset..offset + 8].copy_from_slice(&address.to_le_bytes());
            }
        }
    }

    /// The bytes of a variable in global memory, to set before the run or to read after it.
    pub fn variable(&mut self, name: &str) -> Option<&mut [u8]> {
        self.resources().find_map(|(resource, data)| {
            let variable = resource.variables.iter().find(|variable| variable.name == name)?;
            let [Data::Bytes(bytes)] = &mut data[..] else { return None };
            bytes.get_mut(variable.offset..variable.offset + variable.size)
        })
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
        match *self.entry.arguments.get(position)? {
            Argument::Bound { resource, .. } => self.data[resource].first()?.bytes(),
            _ => Some(&self.addressed[self.addressed_argument(position)?].bytes),
        }
    }

    /// Prints what the kernel has printed, if it can print at all.
    pub fn print_log(&self) -> Result<()> {
        let position = self.entry.resources.iter().position(|resource| resource.purpose == "log");
        let Some(bytes) = position.and_then(|position| self.data[position].first()?.bytes()) else { return Ok(()) };
        let log = throughline::read_log(&self.reflection, bytes)?;
        print!("{}", log.text);
        log.warning().inspect(|warning| eprintln!("{warning}"));
        log.damage.map_or(Ok(()), |damage| Err(damage.into()))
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
