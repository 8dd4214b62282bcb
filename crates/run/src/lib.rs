//! Launches a kernel on Vulkan or OpenCL, knowing only what `throughline compile --reflect` wrote. The driver is loaded
//! at run time.
//!
//! A [`Launch`] takes the arguments that the source declares, and supplies what is hidden: the samplers of the source,
//! what the kernel asks about its arguments, the variables in global memory, and the log. Only the size of shared memory
//! that is sized at launch is the caller's to give.
//!
//! ```no_run
//! use throughline_run::{Data, Device, Launch};
//!
//! let mut launch = Launch::new(&std::fs::read_to_string("fill.json")?, "fill")?;
//! launch.set_size([4, 1, 1], [64, 1, 1]);
//! launch.set_argument(0, Data::Bytes(vec![0; 1024]))?;
//! let outcome = Device::first(launch.api())?.run(&std::fs::read("fill.spv")?, &mut launch)?;
//! println!("{}{:?}", outcome.printed, launch.argument(0));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! It favours brevity over speed: each run builds the module, and copies everything in and out.

#![warn(missing_docs)]

mod device;
mod formats;
mod launch;
#[allow(unsafe_code)]
mod opencl;
pub mod reflection;
#[allow(unsafe_code)]
mod vulkan;

pub use ash::vk::Format;
pub use device::{Api, Device, Outcome};
pub use launch::{Data, Launch};

/// Why a kernel did not run. The text is a whole message.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No driver is installed for the API. The text says how to get one.
    #[error("{0}")]
    NoDevice(String),
    /// The device lacks something that the launch needs.
    #[error("{0}")]
    Lacking(String),
    /// The reflection, the module or an argument is at fault.
    #[error("{0}")]
    Invalid(String),
    /// A call of the driver or of the system has failed.
    #[error("{0}")]
    Driver(String),
}

/// A result with this crate's [`Error`].
pub type Result<T> = std::result::Result<T, Error>;
