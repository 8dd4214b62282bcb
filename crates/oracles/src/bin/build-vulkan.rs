//! `build-vulkan MODULE REFLECTION ENTRY`
//!
//! Has the driver compile an entry point, and runs nothing. A GPU's driver can do that without its GPU.

use vulkan_host::{Gpu, Launch, Result};

fn main() -> Result<()> {
    let words: Vec<String> = std::env::args().skip(1).collect();
    let [module, reflection, entry] = &words[..] else {
        return Err("usage: build-vulkan MODULE REFLECTION ENTRY".into());
    };
    let launch = Launch::new(&std::fs::read_to_string(reflection)?, entry)?;
    Gpu::open(&launch)?.build(&std::fs::read(module)?, &launch)
}
