//! What the command does to the files that it is told to write.

#![cfg(unix)]

use std::fs;
use std::process::Command;

use tempfile::{TempDir, tempdir};

const KERNEL: &str = "target triple = \"spir64\"\ndefine spir_kernel void @k() {\n  ret void\n}\n";

/// A folder that holds `k.ll`.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        let folder = tempdir().unwrap();
        fs::write(folder.path().join("k.ll"), KERNEL).unwrap();
        Self(folder)
    }

    /// Runs a line of shell, in which `t` is the command. Gives its status and its messages.
    fn shell(&self, line: &str) -> (i32, String) {
        let mut shell = Command::new("sh");
        shell.args(["-c", &format!("t() {{ \"$0\" \"$@\"; }}; {line}"), env!("CARGO_BIN_EXE_throughline")]);
        let done = shell.current_dir(self.0.path()).output().unwrap();
        (done.status.code().unwrap(), String::from_utf8(done.stderr).unwrap())
    }

    fn succeed(&self, line: &str) {
        assert_eq!(self.shell(line), (0, String::new()), "{line}");
    }

    fn text(&self, name: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.0.path().join(name)).unwrap()).into_owned()
    }

    fn file_count(&self) -> usize {
        fs::read_dir(self.0.path()).unwrap().count()
    }
}

#[test]
fn a_redirected_file_keeps_what_comes_before_and_after() {
    let folder = Folder::new();
    folder.succeed("t compile k.ll --emit asm -o plain && ln -s /dev/stdout link");
    for (path, number) in [("/dev/stdout", 1), ("/dev/stderr", 2), ("/dev/fd/3", 3), ("link", 1)] {
        let compile = format!("t compile k.ll --emit asm -o {path}");
        folder.succeed(&format!("{{ echo before >&{number}; {compile}; echo after >&{number}; }} {number}>log"));
        folder.succeed(&format!("{compile} {number}>>log"));
        assert_eq!(folder.text("log"), format!("before\n{0}after\n{0}", folder.text("plain")), "{path}");
    }
    assert_eq!(folder.shell("t compile k.ll --reflect r.json -o /dev/fd/3 3>&-").0, 1);
}

#[test]
fn a_link_stays_a_link_and_a_file_keeps_its_permissions() {
    let folder = Folder::new();
    folder.succeed("ln -s real link && t compile k.ll -o link && chmod 750 real && t compile k.ll --emit asm -o link");
    folder.succeed("test -L link && test -x real");
    assert!(folder.text("real").starts_with("; SPIR-V"));
}

#[test]
fn an_output_is_never_missing_or_partial_while_runs_replace_it() {
    let folder = Folder::new();
    folder.succeed("t compile k.ll -o out.spv");
    let whole = folder.text("out.spv");
    std::thread::scope(|scope| {
        let repeat = || folder.succeed("for n in $(seq 25); do t compile k.ll -o out.spv || exit; done");
        let writers = [(); 4].map(|()| scope.spawn(repeat));
        while !writers.iter().all(|writer| writer.is_finished()) {
            assert_eq!(folder.text("out.spv"), whole);
        }
    });
    assert_eq!(folder.file_count(), 2);
}

#[test]
fn an_output_that_is_an_input_or_another_output_is_a_usage_error() {
    let folder = Folder::new();
    folder.succeed("ln -s k.ll soft && ln k.ll hard && cp k.ll ir.spv");
    for (line, message) in [
        ("compile k.ll -o ./k.ll", "is the input k.ll"),
        ("compile k.ll -o soft", "is the input k.ll"),
        ("compile k.ll --reflect hard", "is the input k.ll"),
        ("compile - -o k.ll < k.ll", "is the input -"),
        ("compile k.ll --link ir.spv -o ir.spv", "is the input ir.spv"),
        ("compile ir.spv", "is the input ir.spv"),
        ("compile ir.spv --out-dir .", "is the input ir.spv"),
        ("compile k.ll -o new --debug-report ./new", "are one file"),
        ("compile k.ll --reflect new --debug-report new", "are one file"),
        ("compile k.ll --reflect k.spv", "are one file"),
        ("explain k.ll --html k.ll", "is the input k.ll"),
        ("explain k.ll --html new --debug-report new", "are one file"),
        ("llvm-spirv ir.spv", "is the input ir.spv"),
    ] {
        let (status, messages) = folder.shell(&format!("t {line}"));
        assert!(status == 2 && messages.contains(message), "{line}: {status}, {messages}");
    }
    assert_eq!([folder.text("k.ll"), folder.text("ir.spv")], [KERNEL; 2]);
    assert_eq!(folder.file_count(), 4);

    folder.succeed("t compile k.ll -o /dev/null --reflect /dev/null && t compile k.ll --emit asm --reflect - > both");
    assert!(folder.text("both").contains("entry_points") && folder.text("both").contains("OpEntryPoint"));
    folder.succeed("t opt k.ll --passes debugify -o k.ll");
    assert!(folder.text("k.ll").contains("!dbg"));
}

#[test]
fn a_failed_run_leaves_every_output_as_it_was() {
    let folder = Folder::new();
    folder.succeed("echo old | tee r.json > d.json && mkdir folder");
    let long_name = "n".repeat(300);
    let mut doomed = vec!["missing/out", "folder", "new/", &long_name];
    doomed.extend(cfg!(target_os = "linux").then_some("/dev/full"));
    for path in doomed {
        assert_eq!(folder.shell(&format!("t compile k.ll --reflect r.json --debug-report d.json -o {path}")).0, 1);
        assert_eq!(folder.shell(&format!("t explain k.ll --debug-report d.json --html {path}")).0, 1);
        assert_eq!([folder.text("r.json"), folder.text("d.json")], ["old\n"; 2], "{path}");
    }
    assert_eq!(folder.file_count(), 4);
}

#[test]
fn a_large_module_is_the_same_from_a_file_as_through_pipes_and_the_library() {
    let folder = Folder::new();
    let stores = "  store i32 1, ptr addrspace(1) %out\n".repeat(5_000);
    let padding = format!("; {}\n", "-".repeat(5 << 20));
    let text = KERNEL.replace("()", "(ptr addrspace(1) %out)").replace("  ret", &format!("{stores}{padding}  ret"));
    fs::write(folder.0.path().join("k.ll"), text).unwrap();
    folder.succeed("t opt --passes debugify k.ll -o lines.ll && grep '^; -' k.ll >>lines.ll");
    folder.succeed("t compile lines.ll -o file.spv && cat lines.ll | t compile - -o - | cmp - file.spv");
    let read = |name| fs::read(folder.0.path().join(name)).unwrap();
    let whole = throughline::compile(&read("lines.ll"), &throughline::Options::default()).unwrap();
    assert!(read("lines.ll").len() > 5 << 20 && whole.bytes.len() > 2 << 16);
    assert!(whole.bytes == read("file.spv"));
}
