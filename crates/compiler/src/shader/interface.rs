//! What a host must know of a shader: its entry points, and the resources and arguments of each.

use rustc_hash::FxHashMap;
use throughline_ir::edit::{Builder, Editor};
use throughline_ir::{GlobalId, Inst, Result, Type, Value};

use super::{Globals, ShaderOp};
use crate::source::{self, EntryPoint, Texel};

#[derive(Default)]
pub(crate) struct Interface {
    pub entries: Vec<Entry>,
    pub resources: Vec<Resource>,
    /// The globals that stand for part of a resource, with its number and their byte offset in it.
    pub(super) members: FxHashMap<GlobalId, (u32, u32)>,
    /// The arrays in shared memory that are arguments, and the specialisation constant with the size of each.
    pub size_constants: FxHashMap<GlobalId, u32>,
    /// The source's view of each constant buffer, by the number of its resource.
    pub constant_buffers: FxHashMap<u32, ConstantBuffer>,
    pub globals: Globals,
    /// What the entry points can write to the log.
    pub log: crate::instrument::Catalog,
    /// The resource that stands for all the memory that device addresses reach. The host does not bind it, and
    /// its handles have an address for an index.
    pub device_memory: Option<u32>,
}

#[derive(Clone)]
pub(crate) struct ConstantBuffer {
    /// As in [`source::Handle::Constants`].
    pub layout: Type,
    /// The offset and the name of each member that the module names, in order.
    pub names: Vec<(u32, String)>,
}

impl Interface {
    pub(super) fn add(&mut self, resource: Resource) -> u32 {
        self.resources.push(resource);
        self.resources.len() as u32 - 1
    }

    /// Binds a buffer that the source does not declare, after all else that an entry point has.
    pub(super) fn add_hidden_buffer(&mut self, entry: usize, name: &str, purpose: Purpose) -> u32 {
        let bound = self.entries[entry].resources.iter().map(|&number| &self.resources[number as usize]);
        let bound = bound.filter(|resource| !matches!(resource.kind, ResourceKind::PushConstants { .. }));
        let bound: Vec<&Resource> = bound.collect();
        // On Direct3D an array takes a register for each member, and one without a bound takes all that follow.
        let is_full = bound.iter().any(|resource| resource.set == 0 && resource.count == 0);
        let set = bound.iter().map(|resource| resource.set.saturating_add(1)).max().filter(|_| is_full).unwrap_or(0);
        let ends = bound.iter().map(|resource| resource.binding.saturating_add(resource.count));
        let binding = ends.max().unwrap_or_default();
        let buffer = Resource::new(name.to_owned(), ResourceKind::RAW_BUFFER, binding, true);
        let number = self.add(Resource { set, purpose: Some(purpose), ..buffer });
        self.entries[entry].resources.push(number);
        number
    }
}

/// A handle of type `ty` to a resource that is not an array.
pub(super) fn handle(build: &mut Builder, resource: u32, ty: Type) -> Value {
    let operands = [build.i32(resource), build.i32(0)];
    ShaderOp::Handle.build(build, ty, &operands)
}

/// An entry point, with what a host must give it.
pub(crate) struct Entry {
    point: EntryPoint,
    pub arguments: Vec<Argument>,
    /// The numbers of the resources that the host binds.
    pub resources: Vec<u32>,
    pub constants: Vec<SpecConstant>,
    /// The ids of the specialisation constants for the size of the group, if the host chooses that.
    pub size_ids: [u32; 3],
    pub descriptions: Vec<Description>,
    /// Which work-items share their coordinates, if the code takes derivatives.
    pub quads: Option<Quads>,
    /// Whether the device converts for `vload_half` or `vstore_half`, which must keep subnormal numbers.
    pub keeps_subnormal_halves: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum Quads {
    InRows,
    InSquares,
}

/// Something that the host must tell the kernel about an image or a sampler.
pub(crate) struct Description {
    /// The position of that argument.
    pub subject: usize,
    pub fact: Fact,
    pub carrier: Carrier,
}

/// Each is one of OpenCL's `CLK_*` numbers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fact {
    ChannelOrder,
    ChannelType,
    SamplerState,
}

impl Fact {
    pub const ALL: [Self; 3] = [Self::ChannelOrder, Self::ChannelType, Self::SamplerState];

    pub fn name(self) -> &'static str {
        match self {
            Self::ChannelOrder => "channel_order",
            Self::ChannelType => "channel_data_type",
            Self::SamplerState => "state",
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Carrier {
    /// The hidden argument at this position.
    Argument(usize),
    /// The specialisation constant with this id.
    Constant(u32),
}

impl From<EntryPoint> for Entry {
    fn from(point: EntryPoint) -> Self {
        Self {
            point,
            arguments: Vec::new(),
            resources: Vec::new(),
            constants: Vec::new(),
            size_ids: [0, 1, 2],
            descriptions: Vec::new(),
            quads: None,
            keeps_subnormal_halves: false,
        }
    }
}

impl Entry {
    /// Groups the work-items into quads for `inst`, as shader model 6.6 does.
    pub(super) fn take_derivatives(&mut self, edit: &Editor, inst: Inst) -> Result<()> {
        self.quads = Some(match self.workgroup_size {
            Some([x, 1, 1]) if x % 4 == 0 => Quads::InRows,
            Some([x, y, _]) if x % 2 == 0 && y % 2 == 0 => Quads::InSquares,
            _ => {
                let message =
                    "derivatives need a group that is one row of a multiple of 4, or of even width and height";
                return Err(edit.invalid(inst, message));
            }
        });
        Ok(())
    }
}

impl std::ops::Deref for Entry {
    type Target = EntryPoint;

    fn deref(&self) -> &EntryPoint {
        &self.point
    }
}

pub(crate) struct Argument {
    pub name: String,
    pub passing: Passing,
    /// The host supplies it, but the source does not declare it.
    pub is_hidden: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum Passing {
    /// As the resource with this number.
    Resource(u32),
    /// As bytes of the resource with this number.
    Value { resource: u32, offset: u32, size: u32 },
    /// As the size in bytes of an array in shared memory, in a specialisation constant.
    Local { constant: u32 },
    /// As an array in shared memory, whose size was fixed when the kernel was compiled.
    FixedLocal { bytes: u32 },
    /// As a device address, in eight bytes of the resource with this number.
    Address { resource: u32, offset: u32 },
}

/// What a resource is for that the source does not declare.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// It holds [`Interface::globals`].
    Globals,
    /// The messages of [`Interface::log`] are written to it.
    Log,
}

/// A specialisation constant that the source declares.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct SpecConstant {
    pub id: u32,
    /// In bytes. A `bool` has four.
    pub size: u64,
    pub default_bits: u64,
}

#[derive(Clone)]
pub(crate) struct Resource {
    pub name: String,
    pub kind: ResourceKind,
    /// The descriptor set, or the register space.
    pub set: u32,
    pub binding: u32,
    /// The length of an array of resources: 1 for a single one, and 0 if it has no bound.
    pub count: u32,
    pub is_writable: bool,
    /// Work-items see each other's writes to it while they run.
    pub is_coherent: bool,
    /// Some access to it must happen each time that the code says so.
    pub is_volatile: bool,
    /// Another resource may be the same memory.
    pub may_alias: bool,
    /// The lanes of a wave may pick different members of the array.
    pub is_non_uniform: bool,
    /// Though the shader does not write through it, its memory may change while the shader runs.
    pub may_change: bool,
    pub purpose: Option<Purpose>,
}

impl Resource {
    pub(super) fn new(name: String, kind: ResourceKind, binding: u32, is_writable: bool) -> Self {
        let [is_coherent, is_volatile, may_alias, is_non_uniform] = [false; 4];
        Self {
            name,
            kind,
            set: 0,
            binding,
            count: 1,
            is_writable,
            is_coherent,
            is_volatile,
            may_alias,
            is_non_uniform,
            may_change: false,
            purpose: None,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ResourceKind {
    /// Elements of `stride` bytes. With `i8` it is a raw buffer.
    Buffer {
        element: Type,
        stride: u32,
    },
    /// Vulkan's counter of the buffer with this number.
    Counter {
        buffer: u32,
    },
    /// A uniform buffer, or constant buffer.
    Uniform {
        bytes: u32,
    },
    PushConstants {
        bytes: u32,
    },
    /// An image or a typed buffer.
    Image(Image),
    /// `state` holds OpenCL's `CLK_*` bits if the source fixes them.
    Sampler {
        state: Option<u32>,
        compares: bool,
    },
}

impl ResourceKind {
    pub const RAW_BUFFER: Self = Self::Buffer { element: Type::I8, stride: 1 };
}

/// In the order of SPIR-V's numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Dimension {
    One,
    Two,
    Three,
    Cube,
    Buffer = 5,
}

impl Dimension {
    pub fn from_spirv(number: u32) -> Option<Self> {
        [Self::One, Self::Two, Self::Three, Self::Cube, Self::Buffer].into_iter().find(|&known| known as u32 == number)
    }

    /// How many numbers give the size of one layer.
    pub fn axes(self) -> u32 {
        match self {
            Self::One | Self::Buffer => 1,
            Self::Two | Self::Cube => 2,
            Self::Three => 3,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Image {
    pub dimension: Dimension,
    pub is_array: bool,
    pub is_depth: bool,
    pub is_multisampled: bool,
    /// The resource that is the same image with another kind of texel.
    pub view_of: Option<u32>,
    /// SPIR-V's number for the format, or 0 if the source names none.
    pub format: u32,
    /// The type of one channel.
    pub channel: Type,
    pub channels: u32,
    /// An OpenCL image has none: each access says how it reads the channels.
    pub texel: Option<Texel>,
}

impl Image {
    /// A kernel's image, unless it is of a kind that OpenCL lacks.
    pub fn of_kernel(image: source::Image) -> Option<Self> {
        Self::new(image, Type::F32, if image.depth == 1 { 1 } else { 4 }, None).map(|image| Self { format: 0, ..image })
    }

    pub(super) fn new(stated: source::Image, channel: Type, channels: u32, texel: Option<Texel>) -> Option<Self> {
        let dimension = Dimension::from_spirv(stated.dimension)?;
        let is_multisampled = stated.is_multisampled();
        let is_array = stated.is_arrayed();
        let is_possible = match dimension {
            Dimension::Two => !is_multisampled || (stated.is_read_only() && !stated.is_storage()),
            Dimension::One | Dimension::Cube => !is_multisampled,
            Dimension::Three | Dimension::Buffer => !is_multisampled && !is_array,
        };
        let source::Image { format, depth, .. } = stated;
        let is_depth = depth == 1;
        is_possible.then_some(Self {
            dimension,
            is_array,
            is_depth,
            is_multisampled,
            view_of: None,
            format,
            channel,
            channels,
            texel,
        })
    }

    /// Whether Vulkan can sample it at unnormalised coordinates.
    pub(super) fn takes_unnormalized(self) -> bool {
        matches!(self.dimension, Dimension::One | Dimension::Two) && !self.is_array
    }

    /// How many numbers name a texel, with its layer.
    pub fn coordinates(self) -> u32 {
        self.dimension.axes() + u32::from(self.is_array)
    }
}
