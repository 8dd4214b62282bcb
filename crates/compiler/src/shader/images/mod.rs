//! Images, textures and samplers.
//!
//! A kernel's image functions become [`ShaderOp`](super::ShaderOp)s first. Passing the arguments then answers what
//! those ask of the host. Once each operation has one resource, [`settle_images`] works out what the resources are.

mod addressing;
mod arguments;
mod functions;
mod sampling;
mod settle;

pub(super) use self::functions::lower_image_calls;
pub(crate) use self::sampling::{Level, Sampling};
pub(crate) use self::settle::settle_images;

/// OpenCL's `CLK_*` flags of a sampler, as SPIR numbers them.
pub(crate) mod sampler_state {
    pub const NORMALIZED: u32 = 1;
    /// The bits for the mode. The two that are not named here need no arithmetic.
    pub const ADDRESSING: u32 = 0xE;
    pub const CLAMP_TO_EDGE: u32 = 2;
    pub const REPEAT: u32 = 6;
    pub const MIRRORED_REPEAT: u32 = 8;
    pub const LINEAR: u32 = 0x20;
}
