//! The C API. `include/throughline.h` documents it, and states what each pointer must be.

use std::ffi::{CStr, CString, c_char, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::null;

use throughline::{Diagnostic, Options};

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub enum Status {
    #[default]
    Ok,
    InputError,
    UsageError,
    InternalError,
}

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub enum ErrorKind {
    #[default]
    None,
    Invalid,
    Unsupported,
    Limit,
    Internal,
}

#[derive(Default)]
pub struct CompileResult {
    status: Status,
    error_kind: ErrorKind,
    /// The output in words, since drivers want SPIR-V aligned, and its length in bytes.
    output: Option<(Vec<u32>, usize)>,
    diagnostics: CString,
    reflection: Option<CString>,
    debug_report: Option<CString>,
}

fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\\00")).unwrap_or_default()
}

fn failure(status: Status, error_kind: ErrorKind, message: &str) -> CompileResult {
    CompileResult { status, error_kind, diagnostics: c_string(message), ..CompileResult::default() }
}

fn compile(input: &[u8], options: &Options) -> CompileResult {
    let render =
        |all: &[Diagnostic]| all.iter().map(|each| each.render("<input>", input, false) + "\n").collect::<String>();
    let output = match throughline::compile(input, options) {
        Ok(output) => output,
        Err(error) => {
            let (status, kind) = match error.kind() {
                throughline::ErrorKind::Invalid => (Status::InputError, ErrorKind::Invalid),
                throughline::ErrorKind::Unsupported => (Status::InputError, ErrorKind::Unsupported),
                throughline::ErrorKind::Limit => (Status::InputError, ErrorKind::Limit),
                _ => (Status::InternalError, ErrorKind::Internal),
            };
            return failure(status, kind, &render(error.diagnostics()));
        }
    };
    let word =
        |bytes: &[u8]| u32::from_ne_bytes(std::array::from_fn(|position| bytes.get(position).copied().unwrap_or(0)));
    CompileResult {
        status: Status::Ok,
        error_kind: ErrorKind::None,
        output: Some((output.bytes.chunks(4).map(word).collect(), output.bytes.len())),
        diagnostics: c_string(&render(&output.warnings)),
        reflection: output.reflection.as_deref().map(c_string),
        debug_report: output.debug_report.as_deref().map(c_string),
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn throughline_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

#[unsafe(no_mangle)]
pub extern "C" fn throughline_options_new() -> Box<Options> {
    Box::default()
}

#[unsafe(no_mangle)]
pub extern "C" fn throughline_options_free(_: Option<Box<Options>>) {}

/// # Safety
/// `name` and `value` are null or point to strings that end in NUL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throughline_options_set(
    options: Option<&mut Options>,
    name: *const c_char,
    value: *const c_char,
) -> Status {
    // SAFETY: the caller promises it.
    let text = |pointer: *const c_char| {
        (!pointer.is_null()).then(|| unsafe { CStr::from_ptr(pointer) }.to_str().ok()).flatten()
    };
    match (options, text(name), text(value)) {
        (Some(options), Some(name), Some(value)) => {
            options.set(name, value).map_or(Status::UsageError, |()| Status::Ok)
        }
        _ => Status::UsageError,
    }
}

/// # Safety
/// `input` is null or points to `size` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throughline_compile(
    input: *const c_void,
    size: usize,
    options: Option<&Options>,
) -> Box<CompileResult> {
    if input.is_null() {
        return Box::new(failure(Status::UsageError, ErrorKind::Invalid, "error: the input is a null pointer\n"));
    }
    // SAFETY: the caller promises it.
    let input = unsafe { std::slice::from_raw_parts(input.cast(), size) };
    let outcome = catch_unwind(AssertUnwindSafe(|| compile(input, options.unwrap_or(&Options::default()))));
    Box::new(outcome.unwrap_or_else(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        failure(
            Status::InternalError,
            ErrorKind::Internal,
            &format!("internal error: {}\n", message.unwrap_or("a panic")),
        )
    }))
}

#[unsafe(no_mangle)]
pub extern "C" fn throughline_result_free(_: Option<Box<CompileResult>>) {}

#[unsafe(no_mangle)]
pub extern "C" fn throughline_result_status(result: Option<&CompileResult>) -> Status {
    result.map_or(Status::UsageError, |result| result.status)
}

#[unsafe(no_mangle)]
pub extern "C" fn throughline_result_error_kind(result: Option<&CompileResult>) -> ErrorKind {
    result.map_or(ErrorKind::Invalid, |result| result.error_kind)
}

#[unsafe(no_mangle)]
pub extern "C" fn throughline_result_output(
    result: Option<&CompileResult>,
    size: Option<&mut std::mem::MaybeUninit<usize>>,
) -> *const c_void {
    let output = result.and_then(|result| result.output.as_ref());
    if let Some(size) = size {
        size.write(output.map_or(0, |output| output.1));
    }
    output.map_or(null(), |output| output.0.as_ptr().cast())
}

#[unsafe(no_mangle)]
pub extern "C" fn throughline_result_diagnostics(result: Option<&CompileResult>) -> *const c_char {
    result.map_or(c"".as_ptr(), |result| result.diagnostics.as_ptr())
}

#[unsafe(no_mangle)]
pub extern "C" fn throughline_result_reflection(result: Option<&CompileResult>) -> *const c_char {
    result.and_then(|result| result.reflection.as_deref()).map_or(null(), CStr::as_ptr)
}

#[unsafe(no_mangle)]
pub extern "C" fn throughline_result_debug_report(result: Option<&CompileResult>) -> *const c_char {
    result.and_then(|result| result.debug_report.as_deref()).map_or(null(), CStr::as_ptr)
}
