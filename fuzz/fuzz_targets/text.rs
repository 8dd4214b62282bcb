//! Fuzzes the text reader.
#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| throughline_fuzz::read(b"", input));
