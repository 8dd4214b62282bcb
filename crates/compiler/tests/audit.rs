//! What changes a module's meaning, and cannot be honoured, is refused by name.

use throughline::{ErrorKind, Options, Target, compile};

const ALL: &[Target] = &[Target::OpenCl, Target::Vulkan, Target::Dxil];
const SHADERS: &[Target] = &[Target::Vulkan, Target::Dxil];

fn options(target: Target) -> Options {
    let mut options = Options::default();
    options.target = Some(target);
    options.workgroup_size = Some([1; 3]);
    options
}

/// `marks` go on a function that the kernel calls, and `code` into it.
fn module(globals: &str, marks: &str, code: &str) -> String {
    format!(
        "target triple = \"spir64\"
        {globals}
        define spir_func void @callee(float %x) {marks} {{\n{code}\nret void\n}}
        define spir_kernel void @test() {{\ncall spir_func void @callee(float 1.0)\nret void\n}}"
    )
}

#[test]
fn each_is_refused_by_name() {
    let towards_zero = "!spirv.ExecutionMode = !{!0}\n!0 = !{ptr @test, i32 4463, i32 32}";
    let rounded = "%h = fptrunc float %x to half, !spirv.Decorations !0";
    let cases = [
        ("`naked`", ALL, module("", "naked", "")),
        ("`not_yet_invented`", ALL, module("", "not_yet_invented", "")),
        ("instrument-function-entry", ALL, module("", "\"instrument-function-entry\"=\"f\"", "")),
        ("garbage collector", ALL, module("", "gc \"shadow-stack\"", "")),
        ("`prologue`", ALL, module("", "prologue i8 1", "")),
        ("deopt", ALL, module("declare void @f()", "", "call void @f() [ \"deopt\"() ]")),
        ("`module asm`", ALL, module("module asm \"nop\"", "", "")),
        ("`llvm.other`", ALL, module("@llvm.other = global i32 0", "", "")),
        (
            "`thread_local`",
            ALL,
            module("@v = thread_local addrspace(1) global i32 0", "", "store i32 1, ptr addrspace(1) @v"),
        ),
        ("RoundingModeRTZ", SHADERS, module(towards_zero, "", "")),
        ("FPRoundingMode", SHADERS, module("!0 = !{!1}\n!1 = !{i32 39, i32 1}", "", rounded)),
        ("VCFunction", SHADERS, module("", "\"VCFunction\"", "")),
    ];
    for (name, targets, text) in cases {
        for &target in targets {
            let error = compile(text.as_bytes(), &options(target)).expect_err(name);
            assert!(error.to_string().contains(name), "{name} is not in: {error}");
            assert_eq!(error.kind(), ErrorKind::Unsupported, "{error}");
        }
    }
}

#[test]
fn a_function_that_is_left_out_is_not_refused() {
    let text = module("define void @unused() naked {\nunreachable\n}", "", "");
    assert!(compile(text.as_bytes(), &options(Target::OpenCl)).is_err());
    assert!(compile(text.as_bytes(), &options(Target::Vulkan)).is_ok());
}
