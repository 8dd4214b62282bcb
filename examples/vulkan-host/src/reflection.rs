//! The parts of a reflection file that a Vulkan host reads. `docs/reflection.md` describes them.

use serde::Deserialize;

#[derive(Deserialize)]
pub struct Reflection {
    pub version: u32,
    pub target: String,
    pub entry_points: Vec<EntryPoint>,
}

#[derive(Deserialize)]
pub struct EntryPoint {
    pub name: String,
    pub workgroup_size_constants: Option<[u32; 3]>,
    pub arguments: Vec<Argument>,
    pub resources: Vec<Resource>,
    pub constants: Vec<Constant>,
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
    Bound {
        resource: usize,
    },
    Value {
        resource: usize,
        offset: usize,
        size: usize,
    },
    Local {
        size_constant: u32,
    },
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
    pub state: Option<SamplerState>,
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
