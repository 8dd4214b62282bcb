//! The parts of a reflection file that a Vulkan host reads. `docs/reflection.md` describes them.

use serde::Deserialize;

#[derive(Deserialize)]
pub struct Reflection {
    pub features: Vec<String>,
    pub entry_points: Vec<EntryPoint>,
}

#[derive(Deserialize)]
pub struct EntryPoint {
    pub name: String,
    pub workgroup_size: Option<[u32; 3]>,
    pub workgroup_size_constants: Option<[u32; 3]>,
    pub subgroup_size: Option<u32>,
    pub subgroup_sizes: Option<SubgroupSizes>,
    pub shared_bytes: u32,
    pub arguments: Vec<Argument>,
    pub resources: Vec<Resource>,
    pub constants: Vec<Constant>,
}

#[derive(Clone, Copy, Deserialize)]
pub struct SubgroupSizes {
    pub least: u32,
    pub greatest: u32,
    pub preferred: Option<u32>,
}

#[derive(Clone, Copy, Deserialize)]
pub struct Constant {
    pub id: u32,
    pub size: usize,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Argument {
    #[serde(rename = "buffer", alias = "image", alias = "sampler")]
    Bound { resource: usize, state_constant: Option<u32> },
    /// One that is hidden may tell of another argument, by its position.
    Value {
        resource: usize,
        offset: usize,
        size: usize,
        channel_order_of: Option<usize>,
        channel_data_type_of: Option<usize>,
        state_of: Option<usize>,
    },
    /// A buffer that has no descriptor: its device address is passed as a value is.
    Address { resource: usize, offset: usize },
    /// Without a constant, its size was fixed when it was compiled.
    Local { size_constant: Option<u32> },
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Resource {
    pub name: String,
    pub kind: Kind,
    pub set: u32,
    pub binding: u32,
    pub count: u32,
    pub size: usize,
    pub channels: usize,
    pub texel: Option<String>,
    pub dimension: String,
    pub array: bool,
    pub depth: bool,
    pub multisampled: bool,
    pub comparison: bool,
    pub state: Option<SamplerState>,
    pub purpose: String,
    /// These two are for the buffer of the module's variables.
    #[serde(with = "hex")]
    pub initial: Vec<u8>,
    pub variables: Vec<Variable>,
}

#[derive(Clone, Deserialize)]
pub struct Variable {
    pub name: String,
    pub offset: usize,
    pub size: usize,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    #[default]
    StorageBuffer,
    UniformBuffer,
    PushConstants,
    UniformTexelBuffer,
    StorageTexelBuffer,
    SampledImage,
    StorageImage,
    Sampler,
}

#[derive(Clone, Copy, Deserialize)]
pub struct SamplerState {
    pub normalized: bool,
    pub addressing: Addressing,
    pub filter: Filter,
}

impl SamplerState {
    /// OpenCL's `CLK_*` flags.
    pub fn bits(self) -> u32 {
        u32::from(self.normalized) | (self.addressing as u32) << 1 | 0x10 << self.filter as u32
    }
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Addressing {
    None,
    ClampToEdge,
    ClampToBorder,
    Repeat,
    MirroredRepeat,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Filter {
    Nearest,
    Linear,
}
