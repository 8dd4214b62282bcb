//! The C API. `include/throughline.h` documents it, and states what each pointer must be.

use std::ffi::{CStr, CString, c_char, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::null;

use throughline::{Diagnostic, LinkedModule, Options};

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

fn render(diagnostics: &[Diagnostic], name: &str, input: &[u8]) -> String {
    diagnostics.iter().map(|each| each.render(name, input, false) + "\n").collect()
}

fn refusal(error: &throughline::Error, name: &str, input: &[u8]) -> CompileResult {
    let (status, kind) = match error.kind() {
        throughline::ErrorKind::Invalid => (Status::InputError, ErrorKind::Invalid),
        throughline::ErrorKind::Unsupported => (Status::InputError, ErrorKind::Unsupported),
        throughline::ErrorKind::Limit => (Status::InputError, ErrorKind::Limit),
        _ => (Status::InternalError, ErrorKind::Internal),
    };
    failure(status, kind, &render(error.diagnostics(), name, input))
}

fn in_words(bytes: &[u8]) -> (Vec<u32>, usize) {
    let word =
        |bytes: &[u8]| u32::from_ne_bytes(std::array::from_fn(|position| bytes.get(position).copied().unwrap_or(0)));
    (bytes.chunks(4).map(word).collect(), bytes.len())
}

fn compile(input: &[u8], options: &Options) -> CompileResult {
    let output = match throughline::compile(input, options) {
        Ok(output) => output,
        Err(error) => return refusal(&error, "<input>", input),
    };
    CompileResult {
        status: Status::Ok,
        error_kind: ErrorKind::None,
        output: Some(in_words(&output.bytes)),
        diagnostics: c_string(&render(&output.warnings, "<input>", input)),
        reflection: output.reflection.as_deref().map(c_string),
        debug_report: output.debug_report.as_deref().map(c_string),
    }
}

fn read_log(reflection: &CStr, buffer: &[u8]) -> CompileResult {
    let log = match throughline::read_log(&reflection.to_string_lossy(), buffer) {
        Ok(log) => log,
        Err(error) => return refusal(&error, "<reflection>", reflection.to_bytes()),
    };
    let warning = log.warning().map(|warning| format!("warning: {warning}\n")).unwrap_or_default();
    let result = match &log.damage {
        Some(damage) => failure(Status::InputError, ErrorKind::Invalid, &format!("{warning}error: {damage}\n")),
        None => CompileResult { diagnostics: c_string(&warning), ..CompileResult::default() },
    };
    CompileResult { output: Some(in_words(log.text.as_bytes())), ..result }
}

fn without_unwinding(work: impl FnOnce() -> CompileResult) -> Box<CompileResult> {
    Box::new(catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        failure(
            Status::InternalError,
            ErrorKind::Internal,
            &format!("internal error: {}\n", message.unwrap_or("a panic")),
        )
    }))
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
/// `name` is null or points to a string that ends in NUL, and `module` is null or points to `size` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throughline_options_link(
    options: Option<&mut Options>,
    name: *const c_char,
    module: *const c_void,
    size: usize,
) -> Status {
    let Some(options) = options.filter(|_| !name.is_null() && !module.is_null()) else { return Status::UsageError };
    // SAFETY: the caller promises it.
    let name = unsafe { CStr::from_ptr(name) }.to_string_lossy();
    // SAFETY: the caller promises it.
    let bytes: &[u8] = unsafe { std::slice::from_raw_parts(module.cast(), size) };
    options.link.push(LinkedModule::new(name, bytes));
    Status::Ok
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
    without_unwinding(|| compile(input, options.unwrap_or(&Options::default())))
}

/// # Safety
/// `reflection` is null or points to a string that ends in NUL. `buffer` is null or points to `size` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throughline_read_log(
    reflection: *const c_char,
    buffer: *const c_void,
    size: usize,
) -> Box<CompileResult> {
    if reflection.is_null() || buffer.is_null() {
        let message = "error: the reflection or the buffer is a null pointer\n";
        return Box::new(failure(Status::UsageError, ErrorKind::Invalid, message));
    }
    // SAFETY: the caller promises it.
    let reflection = unsafe { CStr::from_ptr(reflection) };
    // SAFETY: the caller promises it.
    let buffer = unsafe { std::slice::from_raw_parts(buffer.cast(), size) };
    without_unwinding(|| read_log(reflection, buffer))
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
