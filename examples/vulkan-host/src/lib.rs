//! Launches a shader on Vulkan, knowing only what `throughline compile --reflect` wrote.
//!
//! A [`Launch`] takes the arguments that the source declares, and supplies what is hidden: the samplers of the source,
//! what the kernel asks about its images and samplers, the variables in global memory, and the log. Only the size of
//! shared memory that is sized at launch is the caller's to give. `main.rs` shows the calls in order.
//!
//! It favours brevity over speed: each [`Gpu`] runs once, and copies everything in and out.

mod features;
mod formats;
mod gpu;
mod launch;
mod objects;
pub mod reflection;

pub use ash::vk::Format;
pub use gpu::Gpu;
pub use launch::{Data, Launch};

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;
