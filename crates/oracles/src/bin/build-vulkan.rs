//! `build-vulkan MODULE REFLECTION ENTRY`
//!
//! Has the driver compile an entry point, and runs nothing. A GPU's driver can do that without its GPU.

use anyhow::{Result, bail};
use throughline_run::{Api, Device, Launch};

fn main() -> Result<()> {
    let words: Vec<String> = std::env::args().skip(1).collect();
    let [module, reflection, entry] = &words[..] else {
        bail!("usage: build-vulkan MODULE REFLECTION ENTRY");
    };
    let launch = Launch::new(&std::fs::read_to_string(reflection)?, entry)?;
    Ok(Device::first(Api::Vulkan)?.build(&std::fs::read(module)?, &launch)?)
}
