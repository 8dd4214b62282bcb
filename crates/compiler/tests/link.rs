//! With linked modules, each message points into the file that it is about.

use throughline::{LinkedModule, Options, Style, Target, compile, explain};

const KERNEL: &str = "target triple = \"spir64\"
declare void @f(ptr addrspace(1))
define spir_kernel void @k(ptr addrspace(1) %p) {
  call void @f(ptr addrspace(1) %p)
  ret void
}
";
const LIBRARY: &str = "; a library\ndefine void @f(ptr addrspace(1) %p) {\n  ret void\n}\n";
const UNSUPPORTED: &str = "  call void asm \"nop\", \"\"()\n  ret";

fn options(library: &[u8]) -> Options {
    let mut options = Options::default();
    options.link = vec![LinkedModule::new("empty.ll", ""), LinkedModule::new("library", library)];
    options
}

/// The linked module that the error is about, and how it is shown.
fn refusal(kernel: &str, library: &[u8], target: Target) -> (Option<String>, String) {
    let mut options = options(library);
    options.target = Some(target);
    let error = compile(kernel.as_bytes(), &options).unwrap_err();
    let fault = &error.diagnostics()[0];
    (fault.linked_module().map(str::to_owned), fault.render("kernel.ll", kernel.as_bytes(), false))
}

#[test]
fn a_fault_is_shown_in_its_own_file_even_after_inlining() {
    for code in ["  oops\n  ret", "  %x = add i32 %x, 1\n  ret", UNSUPPORTED] {
        for target in [Target::OpenCl, Target::Vulkan] {
            let line = code.lines().next().unwrap();
            let (file, shown) = refusal(KERNEL, LIBRARY.replace("  ret", code).as_bytes(), target);
            assert!(
                file.as_deref() == Some("library") && shown.contains("library:3:") && shown.contains(line),
                "{shown}"
            );
            let (file, shown) = refusal(&KERNEL.replace("  ret", code), LIBRARY.as_bytes(), target);
            assert!(file.is_none() && shown.contains("kernel.ll:5:") && shown.contains(line), "{shown}");
        }
    }
}

#[test]
fn a_fault_in_bitcode_or_in_a_whole_function_names_its_file() {
    let in_old_text =
        b"define void @f(i8 addrspace(1)* %p) {\n  call void @absent()\n  ret void\n}\ndeclare void @absent()";
    let bitcode = throughline_ir::write::bitcode_with_debug_info(throughline_ir::read(in_old_text).unwrap()).unwrap();
    let returns = format!("{LIBRARY}define spir_kernel i32 @other() {{\n  ret i32 0\n}}");
    for (library, wanted) in [(&bitcode[..], "`absent` has no body"), (returns.as_bytes(), "cannot return a value")] {
        let (_, shown) = refusal(KERNEL, library, Target::Vulkan);
        assert!(shown.starts_with("error: library: ") && shown.contains(wanted) && !shown.contains('\n'), "{shown}");
    }
}

#[test]
fn triples_must_be_of_one_family() {
    let with = |triple: &str| format!("target triple = \"{triple}\"\n{LIBRARY}");
    let (_, shown) = refusal(KERNEL, with("nvptx64").as_bytes(), Target::OpenCl);
    assert!(shown.contains("kernel.ll: this file is for `spir64`") && shown.contains("`library`"), "{shown}");
    let explained = explain(KERNEL.as_bytes(), &options(with("spirv64-unknown-unknown").as_bytes()), Style::Plain);
    assert_eq!(String::from_utf8(explained.unwrap().bytes).unwrap().matches("Return").count(), 2);
}
