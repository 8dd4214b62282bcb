//! Builds and runs a module on Vulkan.
//!
//! Every call of Vulkan is `unsafe`. Each object is used only with the device that made it, and is destroyed once that
//! device is idle.

mod adapter;
mod bindings;
mod features;
mod gpu;
mod objects;

pub(crate) use adapter::{Adapter, devices};
use ash::vk;

use self::bindings::Bindings;
use crate::{Error, Launch, Outcome, Result};

impl From<vk::Result> for Error {
    fn from(error: vk::Result) -> Self {
        Self::Driver(format!("Vulkan gives {error:?}"))
    }
}

pub(crate) fn build(adapter: &Adapter, module: &[u8], launch: &Launch) -> Result<()> {
    adapter.open(launch)?.build(module, launch, &Bindings::new(launch)?)
}

pub(crate) fn run(adapter: &Adapter, module: &[u8], launch: &mut Launch) -> Result<Outcome> {
    let mut bindings = Bindings::new(launch)?;
    let time = adapter.open(launch)?.run(module, launch, &mut bindings)?;
    bindings.give_back(launch);

    let position = launch.entry.resources.iter().position(|resource| resource.purpose == "log");
    let Some(bytes) = position.and_then(|position| launch.resources[position].first()?.bytes()) else {
        return Ok(Outcome { time, ..Outcome::default() });
    };
    let log = throughline::read_log(&launch.json, bytes).map_err(|error| Error::Invalid(error.to_string()))?;
    match log.damage {
        Some(damage) => Err(Error::Invalid(damage)),
        None => Ok(Outcome { printed: log.text, lost: log.lost, time }),
    }
}
