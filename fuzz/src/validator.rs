//! SPIRV-Tools' validator, called in this process: starting `spirv-val` would cost more than a compile.

use std::ffi::{CStr, c_char, c_int, c_void};

#[repr(C)]
struct Binary {
    words: *const u32,
    count: usize,
}

#[repr(C)]
struct Diagnostic {
    position: [usize; 3],
    message: *const c_char,
}

#[link(name = "SPIRV-Tools-shared")]
unsafe extern "C" {
    fn spvContextCreate(environment: c_int) -> *mut c_void;
    fn spvContextDestroy(context: *mut c_void);
    fn spvValidatorOptionsCreate() -> *mut c_void;
    fn spvValidatorOptionsDestroy(options: *mut c_void);
    fn spvValidatorOptionsSetScalarBlockLayout(options: *mut c_void, scalar: bool);
    fn spvValidateWithOptions(
        context: *mut c_void,
        options: *mut c_void,
        binary: &Binary,
        diagnostic: &mut *mut Diagnostic,
    ) -> c_int;
    fn spvDiagnosticDestroy(diagnostic: *mut Diagnostic);
}

/// Values of `spv_target_env`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Environment {
    Universal1_6 = 24,
    Vulkan1_3 = 25,
}

pub fn validate(module: &[u8], environment: Environment) -> Result<(), String> {
    let words: Vec<u32> = module.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
    let binary = Binary { words: words.as_ptr(), count: words.len() };
    // SAFETY: each handle comes from the library and is destroyed once, after its last use.
    unsafe {
let context = spvContextCreate(environment as c_int);
let options = spvValidatorOptionsCreate();
        spvValidatorOptionsSetScalarBlockLayout(options, environment == Environment::Vulkan1_3);
        let mut diagnostic = std::ptr::null_mut();
        let status = spvValidateWithOptions(context, options, &binary, &mut diagnostic);
        let message = diagnostic.as_ref().map(|found| CStr::from_ptr(found.message).to_string_lossy().into_owned());
        spvDiagnosticDestroy(diagnostic);
        spvValidatorOptionsDestroy(options);
        spvContextDestroy(context);
        if status == 0 { Ok(()) } else { Err(message.unwrap_or_default()) }
    }
}
