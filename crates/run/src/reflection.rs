//! The parts of a reflection file that a host reads. `docs/reflection.md` describes each field, by the same name.

#![allow(missing_docs)]

use serde::Deserialize;

use crate::{Api, Error, Result};

#[derive(Clone, Deserialize)]
#[non_exhaustive]
pub struct Reflection {
    pub target: Api,
    #[serde(default)]
    pub features: Vec<String>,
    #[serde(default)]
    pub capabilities: Vec<String>,
    pub entry_points: Vec<EntryPoint>,
}

impl Reflection {
    /// Refuses another version, and a target that this library cannot launch.
    pub fn read(json: &str) -> Result<Self> {
        let damaged = |error| Error::Invalid(format!("this is no reflection file: {error}"));
        // Another target's has other fields, so this comes first.
        let whole: serde_json::Value = serde_json::from_str(json.trim_start_matches('\u{FEFF}')).map_err(damaged)?;
        if whole["version"] != 1 || !(whole["target"] == "vulkan" || whole["target"] == "opencl") {
            return Err(Error::Invalid("the reflection file is not version 1, for Vulkan or OpenCL".to_owned()));
        }
        serde_json::from_value(whole).map_err(damaged)
    }
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct EntryPoint {
    pub name: String,
    pub demangled_name: Option<String>,
    pub workgroup_size: Option<[u32; 3]>,
    pub workgroup_size_constants: Option<[u32; 3]>,
    pub max_workgroup_items: Option<u32>,
    pub subgroup_size: Option<u32>,
    pub subgroup_sizes: Option<SubgroupSizes>,
    pub shared_bytes: u64,
    pub parameters: Vec<Parameter>,
    pub arguments: Vec<Argument>,
    pub resources: Vec<Resource>,
    pub constants: Vec<Constant>,
}

#[derive(Clone, Copy, Deserialize)]
#[non_exhaustive]
pub struct SubgroupSizes {
    pub least: u32,
    pub greatest: u32,
    pub preferred: Option<u32>,
}

#[derive(Clone, Copy, Deserialize)]
#[non_exhaustive]
pub struct Constant {
    pub id: u32,
    pub size: usize,
}

#[derive(Clone, Deserialize)]
#[non_exhaustive]
pub struct Parameter {
    pub name: String,
    pub scalar: Option<String>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Argument {
    pub name: String,
    pub kind: ArgumentKind,
    pub hidden: bool,
    pub resource: Option<usize>,
    pub offset: usize,
    pub size: usize,
    pub size_constant: Option<u32>,
    pub state_constant: Option<u32>,
    pub size_of: Option<usize>,
    pub channel_order_of: Option<usize>,
    pub channel_data_type_of: Option<usize>,
    pub state_of: Option<usize>,
    /// These two are for an image on OpenCL.
    pub dimension: String,
    pub array: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ArgumentKind {
    #[default]
    Buffer,
    Address,
    Image,
    Sampler,
    Value,
    Local,
    Opaque,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Resource {
    pub name: String,
    pub kind: Kind,
    pub set: u32,
    pub binding: u32,
    pub count: u32,
    pub size: usize,
    pub counter_of: Option<usize>,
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
#[non_exhaustive]
pub struct Variable {
    pub name: String,
    pub offset: usize,
    pub size: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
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

#[derive(Clone, Copy, Debug, Deserialize)]
pub struct SamplerState {
    pub normalized: bool,
    pub addressing: Addressing,
    pub filter: Filter,
}

impl SamplerState {
    /// OpenCL's `CLK_*` flags.
    pub(crate) fn bits(self) -> u32 {
        u32::from(self.normalized) | (self.addressing as u32) << 1 | 0x10 << self.filter as u32
    }
}

/// In the order of OpenCL's numbers.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Addressing {
    None,
    ClampToEdge,
    ClampToBorder,
    Repeat,
    MirroredRepeat,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Filter {
    Nearest,
    Linear,
}
