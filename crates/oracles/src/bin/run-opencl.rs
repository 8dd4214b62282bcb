//! `run-opencl MODULE BUILD_OPTIONS KERNEL ITEMS [buffer|image|value|local|sampler FILE]...`
//!
//! Builds a SPIR-V module on the first OpenCL device, and runs a kernel as one work-group. Buffers and images are written
//! back to their files. Local memory is as large as its file. If the module's reflection lies beside it, the hidden
//! arguments are supplied, and a `local` argument that is not given gets 1,024 bytes.

use std::time::Duration;
use std::{fs, process, thread};

use anyhow::{Result, bail};
use serde_json::json;
use throughline_oracles::driver::{data_of, set_local_memory};
use throughline_oracles::vulkan::reflection_of;
use throughline_run::{Api, Device, Launch};

/// The driver never stops a kernel, so a miscompiled loop would hang the whole test run.
const PATIENCE: Duration = Duration::from_secs(300);

/// For a module from another tool: a kernel that takes just these arguments.
fn assumed_reflection(name: &str, arguments: &[String]) -> Result<String> {
    let describe =
        |pair: &[String]| Ok(json!({ "kind": pair[0], "size": fs::metadata(&pair[1])?.len(), "dimension": "2d" }));
    let arguments: Vec<_> = arguments.chunks_exact(2).map(describe).collect::<Result<_>>()?;
    Ok(json!({ "version": 1, "target": "opencl", "entry_points": [{ "name": name, "arguments": arguments }] })
        .to_string())
}

fn main() -> Result<()> {
    thread::spawn(|| {
        thread::sleep(PATIENCE);
        eprintln!("the kernel has not ended after {PATIENCE:?}");
        process::abort();
    });
    let words: Vec<String> = std::env::args().skip(1).collect();
    let [module, options, name, items, arguments @ ..] = &words[..] else { bail!("too few arguments") };
    let reflection =
        fs::read_to_string(reflection_of(module.as_ref())).or_else(|_| assumed_reflection(name, arguments))?;
    let mut launch = Launch::new(&reflection, name)?;
    launch.set_size([1; 3], [items.parse()?, 1, 1]);
    launch.set_build_options(options);
    set_local_memory(&mut launch)?;
    for (position, pair) in arguments.chunks_exact(2).enumerate() {
        launch.set_argument(position, data_of(&pair[0], &pair[1])?)?;
    }
    print!("{}", Device::first(Api::OpenCl)?.run(&fs::read(module)?, &mut launch)?.printed);
    for (position, pair) in arguments.chunks_exact(2).enumerate() {
        launch.argument(position).map_or(Ok(()), |bytes| fs::write(&pair[1], bytes))?;
    }
    Ok(())
}
