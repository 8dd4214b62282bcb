//! Fuzzes the whole compile. The input's length chooses the target and the level, so that any
//! module is a seed as it is.
#![no_main]

use throughline::{DebugInfo, Options, Target};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let mut options = Options::default();
    options.target = Some([Target::OpenCl, Target::Vulkan, Target::Dxil][input.len() % 3]);
    options.optimize = input.len() / 3 % 2 == 1;
    options.debug_info = (input.len() / 6 % 2 == 1).then_some(DebugInfo::NonSemantic);
    options.workgroup_size = Some([1, 1, 1]);
    (options.reflect, options.debug_report) = (true, true);
    let _ = throughline::compile(input, &options);
});
