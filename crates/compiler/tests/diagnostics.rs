//! The kinds of errors, and the warnings for options that do nothing.

use throughline::{ErrorKind, Options, compile};

const KERNEL: &str =
    "target triple = \"spir64\"\ndefine spir_kernel void @k(ptr addrspace(1) %p) {\nCODE\nret void\n}\n";

fn options(settings: &str) -> Options {
    let mut options = Options::default();
    for (name, value) in settings.split_whitespace().map(|setting| setting.split_once('=').unwrap()) {
        options.set(name, value).unwrap();
    }
    options
}

fn warnings(input: &str, settings: &str) -> Vec<String> {
    let output = compile(input.as_bytes(), &options(settings)).unwrap();
    output.warnings.iter().map(|warning| warning.message().to_owned()).collect()
}

#[test]
fn each_error_has_its_kind() {
    use ErrorKind::*;
    for (code, settings, kind) in [
        ("stor i32 0, ptr addrspace(1) %p", "", Invalid),
        ("%x = add i32 %x, 1", "", Invalid),
        ("%x = alloca <0 x i8>", "", Invalid),
        ("%x = alloca i0", "", Invalid),
        ("", "entry=other", Invalid),
        ("store fp128 0xL0, ptr addrspace(1) %p", "", Unsupported),
        ("call void asm \"nop\", \"\"()", "", Unsupported),
        ("call void @k(ptr addrspace(1) %p)", "target=vulkan", Unsupported),
        ("%x = alloca <65537 x i8>", "", Limit),
        ("%x = load i4096, ptr addrspace(1) %p\nstore i4096 %x, ptr addrspace(1) %p", "", Limit),
        ("", "target=dxil workgroup-size=64,64,1", Limit),
    ] {
        let error = compile(KERNEL.replace("CODE", code).as_bytes(), &options(settings)).unwrap_err();
        assert_eq!(error.kind(), kind, "{code} {settings}: {error}");
    }
}

#[test]
fn a_file_that_is_no_ir_is_named_for_what_it_is() {
    let utf_16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>();
    for (input, what) in [
        (b"\x7FELF\x02\x01\x01\0\x1B[2J".to_vec(), "an ELF file"),
        (utf_16(&format!("\u{FEFF}{KERNEL}")), "UTF-16"),
        (utf_16(KERNEL), "not in UTF-8"),
        (b"\x1F\x8B\x08\0".to_vec(), "binary data"),
        (b"\x1B[32mtarget\x1B[0m triple".to_vec(), "colour codes"),
    ] {
        let error = compile(&input, &Options::default()).unwrap_err();
        let shown = error.diagnostics()[0].render("input", &input, false);
        assert!(shown.contains("is not LLVM IR") && shown.contains(what), "{shown}");
        assert!(!shown.contains(char::is_control), "{shown:?}");
    }
}

#[test]
fn an_excerpt_shows_no_control_characters() {
    let input = format!("; {}\noops \x1B[2J\x07\u{9B}", "-".repeat(300));
    let error = compile(input.as_bytes(), &Options::default()).unwrap_err();
    let shown = error.diagnostics()[0].render("input", input.as_bytes(), false);
    assert!(shown.contains("oops") && !shown.replace('\n', "").contains(char::is_control), "{shown:?}");
}

#[test]
fn an_option_without_an_effect_gives_one_warning() {
    let kernel = KERNEL.replace("CODE", "");
    for (settings, wanted) in [
        ("target=vulkan spirv-version=1.3", "--spirv-version has no effect on Vulkan"),
        ("target=vulkan spirv-ext=+all", "--spirv-ext has no effect on Vulkan"),
        ("target=vulkan shader-model=6.6", "--shader-model has no effect on Vulkan"),
        ("target=dxil workgroup-size=1,1,1 spirv-version=1.6", "--spirv-version has no effect on DXIL"),
        ("target=dxil workgroup-size=1,1,1 debug=opencl", "the dialect in --debug has no effect on DXIL"),
        ("shader-model=6.6", "--shader-model has no effect on OpenCL"),
        ("global-offset=true", "--global-offset has no effect on OpenCL"),
        ("embed-source=true debug=none", "--embed-source has no effect with --debug none"),
        ("spirv-ext=+SPV_KHR_bflaot16", "--spirv-ext names `SPV_KHR_bflaot16`, which is no known extension"),
    ] {
        assert_eq!(warnings(&kernel, settings), [wanted]);
    }
    let sized = kernel.replace(" {", " !reqd_work_group_size !{i32 4, i32 1, i32 1} {");
    assert!(warnings(&sized, "workgroup-size=8,1,1")[0].starts_with("--workgroup-size has no effect"));
}

#[test]
fn an_option_with_an_effect_gives_none() {
    for settings in [
        "spirv-version=1.2 spirv-ext=+all,-SPV_KHR_bfloat16,+SPV_INTEL_subgroups workgroup-size=8,1,1",
        "target=vulkan spirv-version=1.6 global-offset=true",
        "target=dxil workgroup-size=1,1,1 shader-model=6.6",
    ] {
        assert_eq!(warnings(&KERNEL.replace("CODE", ""), settings), [""; 0], "{settings}");
    }
}

#[test]
fn the_reflection_lists_only_the_chosen_entry_point() {
    let two = KERNEL.replace("CODE", "") + "define spir_kernel void @other() {\nret void\n}";
    for target in ["opencl", "vulkan", "dxil"] {
        let settings = format!("target={target} entry=other workgroup-size=1,1,1 reflect=true");
        let reflection = compile(two.as_bytes(), &options(&settings)).unwrap().reflection.unwrap();
        let reflection: serde_json::Value = serde_json::from_str(&reflection).unwrap();
        let names: Vec<_> = reflection["entry_points"].as_array().unwrap().iter().map(|entry| &entry["name"]).collect();
        assert_eq!(names, ["other"], "{target}");
    }
}
