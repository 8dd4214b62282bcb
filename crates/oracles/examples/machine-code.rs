//! What `scripts/machine-code` runs: each kernel by throughline and by its peer, and then both by AMD's compiler.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use throughline_oracles::kernel::Kernel;
use throughline_oracles::targets::Target;
use throughline_oracles::tools::{self, run};
use throughline_oracles::vulkan::reflection_of;
use throughline_oracles::{dxil, gpus};

/// Our module for Vulkan and the peer's, with the kernel whose folder holds them.
type Pair = (Kernel, [PathBuf; 2]);

/// One language, and how to get its two modules.
struct Contest {
    extension: &'static str,
    peer: &'static str,
    entry: &'static str,
    build: fn(&Path) -> Result<Pair>,
}

const CONTESTS: [Contest; 2] = [
    Contest { extension: "cl", peer: "GLSL", entry: "test", build: beside_glsl },
    Contest { extension: "hlsl", peer: "DXC", entry: "main", build: beside_dxc },
];

/// A path for the peer's module. That has the same interface as ours, so it can share the reflection.
fn twin_of(ours: &Path) -> Result<PathBuf> {
    let theirs = ours.with_file_name("peer");
    fs::copy(reflection_of(ours), reflection_of(&theirs))?;
    Ok(theirs)
}

fn beside_glsl(source: &Path) -> Result<Pair> {
    let text = fs::read_to_string(source)?;
    let flags = text.lines().find_map(|line| line.strip_prefix("// CLANG:")).unwrap_or_default();
    let kernel = Kernel::new(&text, &format!("-O2 {flags}"))?;
    let ours = kernel.compile(Target::Vulkan, &[])?;
    let theirs = twin_of(&ours)?;
    let mut glslang = Command::new(tools::installed("glslang/bin/glslang"));
    glslang.args(["-V", "--target-env", "vulkan1.3", "-e", "test", "--source-entrypoint", "main", "-o"]);
    run(glslang.arg(&theirs).arg(source.with_extension("comp")))?;
    Ok((kernel, [ours, theirs]))
}

/// AMD's compiler for Direct3D needs Windows, so both containers go through dxil-spirv.
fn beside_dxc(source: &Path) -> Result<Pair> {
    let prelude = fs::read_to_string(tools::root().join("tests/hlsl/prelude.hlsli"))?;
    // Clang gives HLSL these by default, and its front end alone does not.
    let flags = "-fnative-int16-type -menable-no-infs -menable-no-nans -fapprox-func -funsafe-math-optimizations -fno-signed-zeros \
        -mreassociate -freciprocal-math";
    let kernel = Kernel::hlsl(&(prelude + &fs::read_to_string(source)?), Target::Dxil, flags)?;
    let ours = kernel.compile(Target::Dxil, &[])?;
    let theirs = twin_of(&ours)?;
    run(dxil::dxc().arg("compile").arg(source).arg(&theirs).arg("cs_6_0"))?;
    Ok((kernel, [translated(&ours)?, translated(&theirs)?]))
}

/// The tests ask for all that dxil-spirv may need, and AMD's driver lacks some of that.
fn translated(container: &Path) -> Result<PathBuf> {
    let module = dxil::for_vulkan(container)?;
    let mut reflection: Value = serde_json::from_slice(&fs::read(reflection_of(&module))?)?;
    reflection["features"] = json!(["maintenance4", "scalarBlockLayout"]);
    fs::write(reflection_of(&module), reflection.to_string())?;
    Ok(module)
}

impl Contest {
    fn print_table(&self, sources: &[&PathBuf]) -> Result<()> {
        println!("| Kernel | throughline | {} | Ratio |\n|---|---|---|---|", self.peer);
        let mut product = 1.0;
        for source in sources {
            let (_kernel, [ours, theirs]) = (self.build)(source)?;
            let ours = gpus::amd_cycles(&ours, self.entry)?;
            let theirs = gpus::amd_cycles(&theirs, self.entry)?;
            let ratio = f64::from(ours) / f64::from(theirs);
            let name = source.file_stem().context("a kernel has no name")?.display();
            println!("| {name} | {ours} | {theirs} | {ratio:.2} |");
            product *= ratio;
        }
        println!("| geometric mean | | | {:.2} |\n", product.powf(1.0 / sources.len() as f64));
        Ok(())
    }

    fn print_listings(&self, source: &Path) -> Result<()> {
        let (_kernel, modules) = (self.build)(source)?;
        for (maker, module) in ["throughline", self.peer].iter().zip(modules) {
            println!("; {maker}\n{}", gpus::amd_assembly(&module, self.entry)?);
        }
        Ok(())
    }
}

fn main() -> Result<()> {
    let folder = tools::root().join("scripts/kernels");
    let mut files = fs::read_dir(&folder)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    files.sort();
    let wanted = std::env::args().nth(1);
    if let Some(name) = &wanted {
        files.retain(|file| file.file_stem().is_some_and(|stem| stem == name.as_str()));
        ensure!(!files.is_empty(), "there is no kernel `{name}` in {}", folder.display());
    }
    for contest in CONTESTS {
        let sources: Vec<_> =
            files.iter().filter(|file| file.extension() == Some(contest.extension.as_ref())).collect();
        match wanted {
            Some(_) => sources.into_iter().try_for_each(|source| contest.print_listings(source))?,
            None => contest.print_table(&sources)?,
        }
    }
    Ok(())
}
