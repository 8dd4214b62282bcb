//! The devices of both APIs.

use std::fmt;
use std::time::Duration;

use crate::{Error, Launch, Result, opencl, vulkan};

/// What a module is for, and a device is reached through.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Api {
    /// Vulkan 1.3.
    Vulkan,
    /// OpenCL with SPIR-V.
    OpenCl,
}

impl fmt::Display for Api {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Vulkan => "Vulkan",
            Self::OpenCl => "OpenCL",
        })
    }
}

impl Api {
    pub(crate) fn no_device(self, reason: impl fmt::Display) -> Error {
        let advice = match self {
            Self::Vulkan => {
                "Mesa's lavapipe needs no GPU: install `mesa-vulkan-drivers` and `libvulkan1` on Debian or Ubuntu, or \
                 `mesa-lavapipe` and `libvulkan-loader` from conda-forge"
            }
            Self::OpenCl => {
                "Intel's CPU runtime needs no GPU: install `intel-opencl-rt` and `ocl-icd` from conda-forge"
            }
        };
        Error::NoDevice(format!("there is no {self} device: {reason}. {advice}"))
    }
}

/// What a run gave, beside the contents of its buffers.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Outcome {
    /// All that the kernel printed, with the messages of `--watch` and `--check`.
    pub printed: String,
    /// How many messages found no room in the log. OpenCL's drivers do not tell.
    pub lost: u32,
    /// From the submission to the end of the fastest [repeat](Launch::set_repeats).
    pub time: Duration,
}

pub(crate) enum Handle {
    Vulkan(vulkan::Adapter),
    OpenCl(opencl3::device::Device),
}

/// A GPU, or a driver for the CPU.
pub struct Device {
    pub(crate) name: String,
    pub(crate) is_cpu: bool,
    pub(crate) handle: Handle,
}

impl Device {
    /// Those that take SPIR-V of this API, with the CPUs last. It is an error if there is none.
    pub fn all(api: Api) -> Result<Vec<Self>> {
        let mut all = match api {
            Api::Vulkan => vulkan::devices()?,
            Api::OpenCl => opencl::devices()?,
        };
        all.sort_by_key(|device| device.is_cpu);
        Ok(all)
    }

    /// The first of [`Device::all`].
    pub fn first(api: Api) -> Result<Self> {
        Ok(Self::all(api)?.remove(0))
    }

    /// What its driver calls it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The API that it is reached through.
    pub fn api(&self) -> Api {
        match self.handle {
            Handle::Vulkan(_) => Api::Vulkan,
            Handle::OpenCl(_) => Api::OpenCl,
        }
    }

    /// Whether a module for it must be compiled with [`portable_halves`](throughline::Options::portable_halves).
    pub fn needs_portable_halves(&self) -> bool {
        matches!(&self.handle, Handle::Vulkan(adapter) if !adapter.converts_halves_exactly())
    }

    /// Has the driver compile a SPIR-V module, and runs nothing.
    pub fn build(&self, module: &[u8], launch: &Launch) -> Result<()> {
        self.accept(launch)?;
        match &self.handle {
            Handle::Vulkan(adapter) => vulkan::build(adapter, module, launch),
            Handle::OpenCl(device) => opencl::build(device, module, launch).map(drop),
        }
    }

    /// Runs a SPIR-V module, and copies every buffer and image back into `launch`. On Vulkan, the device is opened with
    /// the features that the reflection names, and no others.
    ///
    /// An OpenCL driver prints to standard output, so that is led to a file while the kernel runs.
    pub fn run(&self, module: &[u8], launch: &mut Launch) -> Result<Outcome> {
        self.accept(launch)?;
        launch.check_complete()?;
        match &self.handle {
            Handle::Vulkan(adapter) => vulkan::run(adapter, module, launch),
            Handle::OpenCl(device) => opencl::run(device, module, launch),
        }
    }

    fn accept(&self, launch: &Launch) -> Result<()> {
        match launch.api() == self.api() {
            true => Ok(()),
            false => {
                Err(Error::Invalid(format!("the module is for {}, and the device for {}", launch.api(), self.api())))
            }
        }
    }
}
