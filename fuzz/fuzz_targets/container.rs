//! Fuzzes the reader of DXIL containers.
#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| throughline_fuzz::read(b"DXBC", input));
