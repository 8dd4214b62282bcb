//! Fuzzes the text reader.
#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| throughline_fuzz::read(b"", input));

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    throughline_fuzz::mutate::mutate(data, size, max_size, seed)
});
