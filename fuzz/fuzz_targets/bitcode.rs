//! Fuzzes the bitcode reader.
#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| throughline_fuzz::read(b"BC\xC0\xDE", input));
