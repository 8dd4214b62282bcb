//! Says what a file is when it is no LLVM IR at all, which helps more than a complaint about its first token.

use crate::Error;

/// How the files start that people mistake for IR, and what to tell them.
const STARTS: &[(&[u8], &str)] = &[
    (b"\x7FELF", "an ELF file; ask the front end for IR, as with `-emit-llvm`"),
    (b"!<arch>\n", "an archive; pass the modules in it one by one"),
    (b"__CLANG_OFFLOAD_BUNDLE__", "an offload bundle; unbundle it, or compile for the device only"),
    (b"\xFF\xFE", "text in UTF-16 or UTF-32; save it as UTF-8"),
    (b"\xFE\xFF", "text in UTF-16; save it as UTF-8"),
];

/// How much of a file is searched for bytes that text does not have.
const SAMPLE_BYTES: usize = 256;

/// The error for an input that has failed to parse as text, if it is plainly something else.
pub(super) fn refusal(input: &[u8]) -> Option<Error> {
    let is_binary = |byte: &u8| byte.is_ascii_control() && !byte.is_ascii_whitespace();
    let what = match STARTS.iter().find(|(start, _)| input.starts_with(start)) {
        Some((_, what)) => what,
        None => match input.iter().take(SAMPLE_BYTES).find(|byte| is_binary(byte))? {
            b'\x1B' => "text with a terminal's colour codes",
            _ => "binary data, or text that is not in UTF-8",
        },
    };
    Some(Error::invalid(format!("this is not LLVM IR, but {what}")))
}
