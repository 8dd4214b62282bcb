//! Fuzzes the reader of SPIR-V, and the writer of bitcode behind it. What that writes must be read and verified.
//!
//! The header's last word, which is reserved, chooses the job.
#![no_main]

use throughline::{BuiltinNames, SpirvForm, SpirvOptions};
use throughline_fuzz::findings;

const JOB_BYTE: usize = 16;

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let mut random = fastrand::Rng::with_seed(seed.into());
    let words = data[..size].as_chunks_mut::<4>().0;
    if words.len() < 8 || random.u8(..4) == 0 {
        return libfuzzer_sys::fuzzer_mutate(data, size, max_size);
    }
    // Most changes to bytes break an instruction's length. These change an id, a literal or an opcode.
    let [from, to] = [(); 2].map(|()| random.usize(5..words.len()));
    let [low, high, ..] = words[from];
    words[to] = match words[to] {
        [_, _, 0, 0] if random.bool() => [random.u8(..), 0, 0, 0],
        [_, _, count @ ..] => [low, high, count[0], count[1]],
    };
    data[JOB_BYTE] = random.u8(..5);
    size
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let mut options = SpirvOptions::default();
    options.restore_auxiliary_data = true;
    let job = input.get(JOB_BYTE).copied();
    match job {
        Some(1) => options.builtin_names = BuiltinNames::OpenCl20,
        Some(2) => options.builtin_names = BuiltinNames::Spirv,
        Some(3) => options.form = SpirvForm::TranslatorText,
        _ => {}
    }
    findings::watch(input, &format!("{:?} {:?}", options.form, options.builtin_names), || {
        let outcome = match job {
            Some(4) => throughline::opt(input, &Default::default()),
            _ => throughline::translate_spirv(input, &options),
        };
        match outcome {
            Ok(output) if output.bytes.starts_with(b"BC") => throughline::verify(&output.bytes).map_err(|error| error.to_string()),
            Err(error) if error.kind() == throughline::ErrorKind::Internal => Err(error.to_string()),
            _ => Ok(()),
        }
    });
});
