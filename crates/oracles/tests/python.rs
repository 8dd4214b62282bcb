//! The Python package, as `pip install` of the repository's root makes it.

use std::process::Command;

use anyhow::Result;
use throughline_oracles::binary::{to_bytes, to_words};
use throughline_oracles::driver::Argument;
use throughline_oracles::targets::Target;
use throughline_oracles::tools::{installed, root, run};
use throughline_oracles::vulkan;

#[test]
fn the_package_installs_and_takes_a_triton_kernel_to_vulkan() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let environment = scratch.path().join("environment");
    run(Command::new(installed("python/bin/python")).args(["-m", "venv", "--system-site-packages"]).arg(&environment))?;
    let python = || {
        let mut command = Command::new(environment.join("bin/python"));
        command.current_dir(scratch.path()).env("PYTHONDONTWRITEBYTECODE", "1").env("TRITON_HOME", scratch.path());
        command
    };
    // The build for a release takes minutes.
    run(python().args(["-m", "pip", "install"]).arg(root()).env("MATURIN_PEP517_ARGS", "--profile dev"))?;
    run(python().args(["-m", "unittest", "discover"]).arg(root().join("crates/python/tests")))?;
    run(python().args(["-m", "mypy", "--strict", "--package", "throughline"]))?;

    let module = scratch.path().join("scale.spv");
    run(python().arg(root().join("examples/triton/scale.py")).arg(&module))?;
    Target::Vulkan.validate(&module)?;
    let floats = |values: &[f32]| to_bytes(&values.iter().map(|value| value.to_bits()).collect::<Vec<_>>());
    let mut arguments = [
        Argument::Buffer(floats(&[0.0; 4])),
        Argument::Buffer(floats(&[1.0, 2.0, 3.0, 4.0])),
        Argument::Value(floats(&[1.5])),
        Argument::Value(to_bytes(&[3])),
        // Triton's own two, which this kernel does not use.
        Argument::Buffer(vec![0; 4]),
        Argument::Buffer(vec![0; 4]),
    ];
    vulkan::launch(&module, "scale", 32, &mut arguments)?;
    let Argument::Buffer(out) = &arguments[0] else { unreachable!() };
    assert_eq!(to_words(out), [1.5, 3.0, 4.5, 0.0].map(f32::to_bits));
    Ok(())
}
