//! Launches a shader on Vulkan, knowing only what `throughline compile --reflect` wrote.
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
