//! The habits of the command: exit statuses, files, streams and the translator's flags.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use tempfile::{TempDir, tempdir};

const KERNEL: &str = "target triple = \"spir64\"
define spir_kernel void @clear(ptr addrspace(1) %out) {
  store i32 0, ptr addrspace(1) %out
  ret void
}
";
const MAGIC: [u8; 4] = 0x0723_0203_u32.to_le_bytes();

/// A folder with `good.ll` and `bad.ll` in it.
fn folder() -> TempDir {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("good.ll"), KERNEL).unwrap();
    fs::write(folder.path().join("bad.ll"), KERNEL.replace("store", "stor")).unwrap();
    folder
}

fn command(program: impl AsRef<Path>, folder: &TempDir, line: &str) -> Command {
    let mut command = Command::new(program.as_ref());
    command.args(line.split_whitespace()).current_dir(folder.path());
    command
}

fn run(folder: &TempDir, line: &str) -> Output {
    command(env!("CARGO_BIN_EXE_throughline"), folder, line).output().unwrap()
}

fn read(folder: &TempDir, name: &str) -> Vec<u8> {
    fs::read(folder.path().join(name)).unwrap()
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

fn example() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/tonemap.ll")
}

#[test]
fn a_failure_leaves_the_output_as_it_was() {
    let folder = folder();
    fs::write(folder.path().join("out.spv"), "earlier").unwrap();
    let failed = run(&folder, "compile bad.ll -o out.spv");
    assert_eq!(failed.status.code(), Some(1));
    assert!(text(&failed.stderr).contains("bad.ll:3:3") && !text(&failed.stderr).contains('\x1b'));
    assert_eq!(run(&folder, "compile good.ll -o out.spv --reflect missing/r.json").status.code(), Some(1));
    assert_eq!(read(&folder, "out.spv"), b"earlier");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 3);
}

#[test]
fn trouble_with_files_is_a_clear_error() {
    let folder = folder();
    let mut cases = vec![
        ("compile none.ll", "cannot read none.ll"),
        ("compile good.ll -o missing/out.spv", "cannot write missing/out.spv"),
    ];
    if cfg!(target_os = "linux") {
        cases.push(("compile good.ll -o /dev/full", "No space left"));
    }
    for (line, message) in cases {
        let failed = run(&folder, line);
        assert!(failed.status.code() == Some(1) && text(&failed.stderr).contains(message), "{line}");
    }
}

#[test]
fn usage_errors_have_status_2() {
    let folder = folder();
    for line in [
        "compile",
        "compile good.ll --target metal",
        "compile good.ll -O3",
        "compile good.ll --workgroup-size 8,0,1",
        "compile good.ll bad.ll",
        "compile good.ll elsewhere/GOOD.bc --out-dir out",
        "opt good.ll --passes none-such",
        "llvm-spirv good.ll --spirv-none-such",
        "llvm-spirv good.ll -spirv-ext=SPV_KHR_bfloat16",
    ] {
        assert_eq!(run(&folder, line).status.code(), Some(2), "{line}");
    }
}

#[test]
fn one_bad_input_does_not_stop_the_rest() {
    let folder = folder();
    let outcome = run(&folder, "compile bad.ll good.ll --out-dir built/here");
    assert!(outcome.status.code() == Some(1) && text(&outcome.stderr).contains("1 of 2 inputs failed"));
    assert_eq!(read(&folder, "built/here/good.spv")[..4], MAGIC);
}

#[test]
fn files_as_people_save_them_compile_alike_from_standard_input() {
    let folder = folder();
    assert!(run(&folder, "compile good.ll").status.success());
    for saved in [KERNEL.replace('\n', "\r\n"), format!("\u{FEFF}{KERNEL}"), KERNEL.trim_end().replace("  ", "\t")] {
        let mut compile = command(env!("CARGO_BIN_EXE_throughline"), &folder, "compile -");
        let mut child = compile.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(saved.as_bytes()).unwrap();
        assert_eq!(child.wait_with_output().unwrap().stdout, read(&folder, "good.spv"));
    }
}

#[test]
fn a_closed_pipe_is_no_error() {
    let folder = folder();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let outcome = command(env!("CARGO_BIN_EXE_throughline"), &folder, "opt good.ll").stdout(writer).output().unwrap();
    assert!(outcome.status.success() && outcome.stderr.is_empty());
}

#[test]
fn colour_follows_the_environment() {
    let folder = folder();
    let explain = |variable: &str| {
        let mut command = command(env!("CARGO_BIN_EXE_throughline"), &folder, "explain");
        text(
            &command
                .arg(example())
                .env_remove("NO_COLOR")
                .env("CLICOLOR_FORCE", "1")
                .env(variable, "1")
                .output()
                .unwrap()
                .stdout,
        )
    };
    assert!(explain("CLICOLOR").contains("\x1b[32m"));
    assert!(explain("NO_COLOR").contains("brightness = ") && !explain("NO_COLOR").contains('\x1b'));
}

#[test]
fn the_translators_flags_take_every_spelling() {
    let folder = folder();
    assert!(run(&folder, "llvm-spirv good.ll").status.success());
    let binary = read(&folder, "good.spv");
    for flags in [
        "-o -",
        "-o=-",
        "--o=- -spirv-max-version=1.1 -spirv-ext=+all --spirv-ext -all,+SPV_INTEL_subgroups",
        "-o - --spirv-text=false --spirv-lower-const-expr --spirv-gen-kernel-arg-name-md",
        "--spirv-allow-unknown-intrinsics -o - --spirv-debug-info-version=nonsemantic-shader-200",
    ] {
        assert_eq!(run(&folder, &format!("llvm-spirv {flags} good.ll")).stdout, binary, "{flags}");
    }
    assert!(run(&folder, "llvm-spirv -spirv-text good.ll").status.success());
    assert!(text(&read(&folder, "good.spt")).contains("\n2 Capability Kernel \n"));
    assert!(text(&run(&folder, "llvm-spirv good.ll --spirv-tools-dis -o -").stdout).contains("OpCapability Kernel"));
    assert!(
        text(&run(&folder, "llvm-spirv good.ll -spirv-text -spirv-fp-contract=off -o -").stdout)
            .contains("3 ExecutionMode 65 31 ")
    );
}

#[test]
fn the_translators_text_and_binary_turn_into_each_other() {
    let folder = folder();
    fs::copy(example(), folder.path().join("tonemap.ll")).unwrap();
    let binary = run(&folder, "llvm-spirv tonemap.ll -o -").stdout;
    fs::write(folder.path().join("a.spv"), &binary).unwrap();
    assert!(run(&folder, "llvm-spirv -to-text a.spv").status.success());
    let written = text(&read(&folder, "a.spt"));
    assert_eq!(written, text(&run(&folder, "llvm-spirv -spirv-text tonemap.ll -o -").stdout));
    let as_saved = format!("\u{FEFF}; A comment\r\n{}", written.trim_end().replace(" \n", "\t\r\n"));
    fs::write(folder.path().join("saved.spt"), as_saved).unwrap();
    assert_eq!(run(&folder, "llvm-spirv --to-binary saved.spt -o -").stdout, binary);
    assert_eq!(run(&folder, "llvm-spirv -r saved.spt -o -").stdout, run(&folder, "llvm-spirv -r a.spv -o -").stdout);
    fs::write(folder.path().join("bad.spt"), written.replace("Capability Kernel", "Capability Colonel")).unwrap();
    let messages = text(&run(&folder, "llvm-spirv --to-binary bad.spt").stderr);
    assert!(
        messages.contains("`Colonel` is no operand of `Capability`") && messages.contains("bad.spt:"),
        "{messages}"
    );
}

#[test]
fn the_translator_writes_bitcode_in_two_jobs() {
    let folder = folder();
    fs::write(folder.path().join("good.ll"), KERNEL.replace("i32", "i24")).unwrap();
    for (line, output) in [("good.ll", "good.spv"), ("-r good.spv", "good.bc"), ("-s good.ll", "good.regularized.bc")] {
        assert!(run(&folder, &format!("llvm-spirv {line}")).status.success(), "{line}");
        let printed = text(&run(&folder, &format!("opt {output}")).stdout);
        assert!(printed.contains("spir_kernel void @clear(") && !printed.contains("i24"), "{printed}");
    }
    assert_eq!(run(&folder, "llvm-spirv -r -s good.spv").status.code(), Some(2));
    let idle = run(&folder, "llvm-spirv -r good.spv --spirv-mem2reg");
    assert!(idle.status.success() && text(&idle.stderr).contains("--spirv-mem2reg has no effect"));
    assert!(text(&run(&folder, "llvm-spirv -r good.ll").stderr).contains("not a SPIR-V binary"));
}

#[test]
fn response_files_hold_arguments_and_each_other() {
    let folder = folder();
    fs::write(folder.path().join("outer"), "\u{FEFF}good.ll\r\n@inner").unwrap();
    fs::write(folder.path().join("inner"), "-o\t\"with space.spv\"\r\n").unwrap();
    assert!(run(&folder, "llvm-spirv @outer").status.success());
    assert_eq!(read(&folder, "with space.spv")[..4], MAGIC);
    fs::write(folder.path().join("inner"), "@outer").unwrap();
    assert!(text(&run(&folder, "llvm-spirv @outer").stderr).contains("name itself"));
}

#[cfg(unix)]
#[test]
fn it_answers_to_the_translators_name() {
    let folder = folder();
    let link = folder.path().join("llvm-spirv-19");
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_throughline"), &link).unwrap();
    assert_eq!(command(&link, &folder, "good.ll -o -").output().unwrap().stdout[..4], MAGIC);
    let version = text(&command(&link, &folder, "-version").output().unwrap().stdout);
    assert!(version.starts_with("llvm-spirv (throughline) ") && version.contains("LLVM version 19."), "{version}");
}

#[test]
fn the_manual_and_the_completions_know_every_flag() {
    let folder = folder();
    assert!(text(&run(&folder, "man").stdout).contains("embed\\-source"));
    assert!(text(&run(&folder, "completions bash").stdout).contains("--debug-report"));
}
