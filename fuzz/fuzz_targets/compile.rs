//! Fuzzes the whole compile. SPIR-V must be valid, and no pass may leave invalid IR.
//!
//! The input's length chooses the options, so that any module is a seed as it is.
#![no_main]

use throughline::{Options, Target};
use throughline_fuzz::validator::{Environment, validate};
use throughline_fuzz::{findings, mutate};

const CHOICES: [(&str, &[&str]); 4] = [
    ("target", &["opencl", "vulkan", "dxil"]),
    ("O", &["0", "1"]),
    ("debug", &["opencl", "nonsemantic"]),
    ("spirv-ext", &["-all", "+all"]),
];

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    mutate::mutate(data, size, max_size, seed)
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
let mut options = Options::default();
let mut rest = input.len();
    let mut flags = "--workgroup-size=1,1,1".to_owned();
    options.workgroup_size = Some([1, 1, 1]);
options.reflect = true;
options.debug_report = true;
    for (name, values) in CHOICES {
        let value = values[rest % values.len()];
        rest /= values.len();
        // The other targets have one dialect, and no choice of extensions.
        if options.target.is_none_or(|target| target == Target::OpenCl) || name == "O" {
            options.set(name, value).unwrap();
            flags += &if name == "O" { format!(" -O{value}") } else { format!(" --{name}={value}") };
        }
    }
    findings::watch(input, &flags, || match (throughline::compile(input, &options), options.target) {
        (Ok(output), Some(Target::OpenCl)) => validate(&output.bytes, Environment::Universal1_6),
        (Ok(output), Some(Target::Vulkan)) => validate(&output.bytes, Environment::Vulkan1_3),
        (Err(error), _) if error.to_string().contains("internal error") => Err(error.to_string()),
        _ => Ok(()),
    });
});
