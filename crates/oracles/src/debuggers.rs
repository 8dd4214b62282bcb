//! What RenderDoc, PIX and gdb show, asked with no window and no GPU.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::binary::to_bytes;
use crate::tools::{self, installed, run};
use crate::{dxil, opencl, targets, vulkan};

/// Each stop of `test` in RenderDoc, with its `line`, its `stack`, the number of `frames entered` so far, and its
/// `variables`.
pub fn renderdoc(module: &Path) -> Result<Vec<Value>> {
    let mut host = Command::new(installed("renderdoc/capture"));
    host.arg(module).arg(module).env("ENABLE_VULKAN_RENDERDOC_CAPTURE", "1");
    run(host.env("VK_DRIVER_FILES", vulkan::driver_manifest()))?;
    let mut python = Command::new("/usr/bin/python3");
    python.arg(tools::root().join("crates/oracles/drivers/renderdoc_stops.py"));
    python.arg(format!("{}_capture.rdc", module.display())).env("VK_DRIVER_FILES", vulkan::driver_manifest());
    Ok(serde_json::from_str(&run(&mut python)?)?)
}

/// What PIX's passes make of a container goes into a file beside it.
const ANNOTATED: &str = "annotated.bc";

/// The scalars that PIX lists at a line, each with its register if it has one.
pub fn pix_registers(container: &Path, line: u32) -> Result<BTreeMap<String, Option<u32>>> {
    let [part, annotated] = ["ildb", ANNOTATED].map(|extension| container.with_extension(extension));
    fs::write(&part, dxil::parts(container)?.get("ILDB").context("there is no ILDB part")?)?;
    let listed = run(dxil::under_wine("dxc/pix.exe").arg(&part).arg(line.to_string()).arg(&annotated))?;
    let entry = |line: &str| {
        let (name, register) = line.trim_end().split_once(" = ")?;
        Some((name.to_owned(), register.strip_prefix('r').and_then(|number| number.parse().ok())))
    };
    Ok(listed.lines().filter_map(entry).collect())
}

/// The same, with what the code stores to each register, in the order of the text. A value that is no constant is `%`.
pub fn pix(container: &Path, line: u32) -> Result<BTreeMap<String, Option<Vec<String>>>> {
    let registers = pix_registers(container, line)?;
    let stores = stores_by_register(&dxil::through_llvm(&container.with_extension(ANNOTATED))?);
    let stored = |number: u32| stores.get(&number).cloned().unwrap_or_default();
    Ok(registers.into_iter().map(|(name, register)| (name, register.map(stored))).collect())
}

/// Follows PIX's notes from each store to a register: `!{i32 2, slot, i32 1, i32 index}`, and `!{i32 1, i32 first, i32 count}`.
fn stores_by_register(text: &str) -> BTreeMap<u32, Vec<String>> {
    let definitions: BTreeMap<&str, &str> = text.lines().filter_map(|line| line.trim().split_once(" = ")).collect();
    let element = |node: &str, position: usize| {
        Some(definitions.get(node)?.trim_matches(['!', '{', '}']).split(", ").nth(position)?.trim_start_matches("i32 "))
    };
    let store = |line: &str| {
        let note = line.split_once("!pix-alloca-reg-write ")?.1.split(',').next()?;
        let register = element(element(note, 1)?, 1)?.parse::<u32>().ok()? + element(note, 3)?.parse::<u32>().ok()?;
        let mut value = line.split(',').next()?.rsplit(' ').next()?;
        if let Some(carried) = definitions.get(value).and_then(|carrier| carrier.strip_prefix("bitcast ")) {
            value = carried.split(' ').nth(1)?;
        }
        Some((register, if value.starts_with('%') { "%" } else { value }.to_owned()))
    };
    let mut stores = BTreeMap::<u32, Vec<String>>::new();
    text.lines().filter_map(store).for_each(|(register, value)| stores.entry(register).or_default().push(value));
    stores
}

/// What gdb prints for these commands, once it has stopped `test(out, in)` at `place`.
pub fn gdb(module: &Path, place: &str, commands: &[&str]) -> Result<String> {
    let data = module.with_extension("in");
    fs::write(&data, to_bytes(&targets::input()))?;
    let mut gdb = Command::new(installed("tools/bin/gdb"));
    gdb.args(["-q", "-batch", "-ex=set breakpoint pending on", &format!("-ex=break {place}"), "-ex=run"]);
    gdb.args(commands.iter().map(|command| format!("-ex={command}")));
    gdb.arg("--args").arg(tools::built("run-opencl")).arg(module).args(["-g -cl-opt-disable", "test", "1"]);
    let (_, output, messages) =
        tools::attempt(opencl::with_driver(&mut gdb).arg("buffer").arg(&data).arg("buffer").arg(&data))?;
    Ok(output + &messages)
}
