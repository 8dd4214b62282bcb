//! throughline inside other tools: under old and new Clangs, CMake, a C program and gdb.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use throughline_oracles::binary::{to_bytes, to_words};
use throughline_oracles::driver::Argument;
use throughline_oracles::opencl;
use throughline_oracles::targets::{Target, input};
use throughline_oracles::tools::{self, attempt, installed, older_clang as clang, root, run};

fn validate(module: &Path) -> Result<String> {
    run(tools::spirv_tool("spirv-val").arg(module))?;
    run(tools::spirv_tool("spirv-dis").arg(module))
}

/// Reads an image through a sampler, calls a builtin that takes a pointer, and keeps variables.
const SAMPLING: &str = "
constant sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
static float4 texel(read_only image2d_t image, int x) { return read_imagef(image, nearest, (int2)(x, 1)); }
kernel void sample(global uint *out, read_only image2d_t from, write_only image2d_t to) {
  float whole, part = fract(texel(from, 9).y / 4, &whole);
  out[0] = get_image_width(from), out[1] = whole, out[2] = 100 * part;
  write_imagef(to, (int2)(0, 0), 2 * texel(from, 0));
}";

fn check_sampling(module: &Path) -> Result<()> {
    let floats = |values: &[f32]| to_bytes(&values.iter().map(|value| value.to_bits()).collect::<Vec<_>>());
    let texels: Vec<f32> = (0..64u8).map(f32::from).collect();
    let mut arguments =
        [Argument::Buffer(vec![0; 12]), Argument::Image(floats(&texels)), Argument::Image(floats(&texels))];
    opencl::launch(module, "sample", 1, &mut arguments)?;
    let [Argument::Buffer(out), _, Argument::Image(written)] = &arguments else { unreachable!() };
    // Clamped to x = 3 in row 1, the second lane holds 29.
    assert_eq!(to_words(out), [4, 7, 25]);
    assert_eq!(written[..16], floats(&[32.0, 34.0, 36.0, 38.0]));
    Ok(())
}

#[test]
fn text_and_bitcode_of_older_clangs_give_the_same_right_module() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let file = |name: &str| scratch.path().join(name);
    fs::write(file("kernel.cl"), SAMPLING)?;
    for (version, level) in [(11, "-O2"), (13, "-O0"), (14, "-O2"), (15, "-O0"), (16, "-O0"), (16, "-O2")] {
        let mut sizes = Vec::new();
        for (form, name) in [("-S", "kernel.ll"), ("-c", "kernel.bc")] {
            let flags = [
                "--target=spir64",
                "-cl-std=CL1.2",
                "-Xclang",
                "-finclude-default-header",
                "-g",
                "-emit-llvm",
                level,
                form,
            ];
            run(clang(version).args(flags).arg(file("kernel.cl")).arg("-o").arg(file(name)))?;
            let assembly = validate(&Target::OpenCl.compile(&file(name), &[], file("kernel.spv"))?)?;
            ensure!(
                assembly.contains("DebugLocalVariable") && assembly.contains("\"part\""),
                "Clang {version} lost its variables"
            );
            sizes.push(assembly.lines().skip_while(|line| !line.contains("OpFunction ")).count());
        }
        assert_eq!(sizes[0], sizes[1], "Clang {version} {level}");
        check_sampling(&file("kernel.spv"))?;
    }
    Ok(())
}

#[test]
fn the_address_of_a_value_is_a_record_in_bitcode_too() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let bitcode = scratch.path().join("kernel.bc");
    let flags = ["-cc1", "-triple", "spir64", "-w", "-disable-llvm-passes", "-emit-llvm-bc", "-o"];
    run(clang(16).args(flags).arg(&bitcode).arg(root().join("tests/debug/address-of-a-value.ll")))?;
    let printed = run(tools::throughline().arg("opt").arg(&bitcode))?;
    ensure!(printed.contains("!DIExpression(DW_OP_deref, DW_OP_LLVM_fragment, 0, 32))"), "{printed}");
    ensure!(!printed.contains("call void @llvm.dbg.addr"), "{printed}");
    validate(&Target::OpenCl.compile(&bitcode, &[], scratch.path().join("kernel.spv"))?).map(drop)
}

#[test]
fn clang_finds_it_under_the_name_llvm_spirv() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    symlink(tools::built("throughline"), scratch.path().join("llvm-spirv"))?;
    let output = scratch.path().join("tonemap.spv");
    run(clang(15)
        .env("PATH", scratch.path())
        .args(["--target=spirv64", "-g", "-c"])
        .arg(root().join("examples/tonemap.cl"))
        .arg("-o")
        .arg(&output))?;
    assert!(validate(&output)?.contains("OpString \"brightness\""));
    Ok(())
}

#[test]
fn the_cmake_recipe_builds_a_kernel() -> Result<()> {
    let build = tempfile::tempdir()?;
    let cmake = || Command::new(installed("tools/bin/cmake"));
    let programs = [
        ("CLANG", installed("clang/bin/clang-23")),
        ("THROUGHLINE", tools::built("throughline")),
        ("CMAKE_MAKE_PROGRAM", installed("tools/bin/ninja")),
    ];
    let settings = programs.map(|(name, path)| format!("-D{name}={}", path.display()));
    run(cmake()
        .args(["-G", "Ninja", "-S"])
        .arg(root().join("examples/cmake"))
        .arg("-B")
        .arg(build.path())
        .args(settings))?;
    run(cmake().arg("--build").arg(build.path()))?;
    assert!(validate(&build.path().join("tonemap.spv"))?.contains("OpEntryPoint Kernel"));
    Ok(())
}

#[test]
fn the_c_example_works_with_both_libraries() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let program = scratch.path().join("compile");
    let output = scratch.path().join("out.spv");
    let kernel = root().join("examples/tonemap.ll");
    let wanted = fs::read(Target::OpenCl.compile(&kernel, &["-O1"], scratch.path().join("wanted.spv"))?)?;
    for library in ["libthroughline_c.a", "libthroughline_c.so"] {
        let mut cc = Command::new("cc");
        cc.args(["-Wall", "-Wextra", "-Werror", "-I"])
            .arg(root().join("crates/c/include"))
            .arg(root().join("crates/c/examples/compile.c"));
        run(cc.arg(tools::built(library)).args(["-lm", "-ldl", "-lpthread", "-o"]).arg(&program))?;
        let compile =
            |input: &PathBuf, options: &[&str]| attempt(Command::new(&program).arg(input).arg(&output).args(options));

        let (status, printed, _) = compile(&kernel, &["O", "1", "reflect", "true"])?;
        assert_eq!((status, fs::read(&output)?), (Some(0), wanted.clone()));
        assert_eq!(serde_json::from_str::<serde_json::Value>(&printed)?["version"], 1);
        let (status, _, messages) = compile(&root().join("tests/errors/syntax.ll"), &[])?;
        assert!(status == Some(1) && messages.contains("<input>:8:15"), "{messages}");
        assert!(!messages.contains("another target"), "a syntax error has the kind of what is unsupported");
        let (status, _, messages) = compile(&root().join("tests/errors/scalable-vector.ll"), &[])?;
        assert!(status == Some(1) && messages.contains("another target"), "{messages}");
        let (status, _, messages) = compile(&kernel, &["link", &kernel.to_string_lossy()])?;
        assert!(status == Some(1) && messages.contains("is defined in this file, and again in `/"), "{messages}");
        assert_eq!(compile(&kernel, &["link", "no such file"])?.0, Some(2));
        assert_eq!(compile(&kernel, &["target", "metal"])?.0, Some(2));
    }
    Ok(())
}

#[test]
fn assembly_is_what_spirv_dis_prints() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    for (name, flags) in [
        ("examples/tonemap.ll", &["--debug", "opencl"][..]),
        ("examples/tonemap.ll", &["--debug", "nonsemantic", "--embed-source"]),
        ("examples/tonemap.ll", &["--target", "vulkan"]),
        ("tests/opencl/initializers.ll", &[]),
        ("tests/opencl/spirv-friendly.ll", &[]),
        ("tests/opencl/opaque-handles.ll", &[]),
        ("tests/cases/int-narrow-switch.ll", &[]),
    ] {
        let compile = || tools::throughline();
        let binary = scratch.path().join("out.spv");
        run(compile().current_dir(root()).args(["compile", name]).args(flags).arg("-o").arg(&binary))?;
        let ours = run(compile().current_dir(root()).args(["compile", name, "--emit", "asm"]).args(flags))?;
        let theirs = run(tools::spirv_tool("spirv-dis").arg("--raw-id").arg(&binary))?;
        ours.lines().zip(theirs.lines()).for_each(|(ours, theirs)| assert_eq!(ours, theirs, "{name}"));
        assert_eq!(ours.len(), theirs.len(), "{name}");
    }
    Ok(())
}

#[test]
fn a_long_source_file_is_continued() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let source = scratch.path().join("long.cl");
    let bitcode = scratch.path().join("long.bc");
    fs::write(&source, "// é and more padding\r\n".repeat(30_000) + "kernel void last(global int *out) { *out = 1; }")?;
    run(tools::clang().args(["--target=spir64", "-g", "-c", "-emit-llvm"]).arg(&source).arg("-o").arg(&bitcode))?;
    for (dialect, continued) in [("nonsemantic", "DebugSourceContinued"), ("opencl", "OpSourceContinued")] {
        let assembly = validate(&Target::OpenCl.compile(
            &bitcode,
            &["--embed-source", "--debug", dialect],
            scratch.path().join("long.spv"),
        )?)?;
        assert_eq!(assembly.matches(continued).count(), 2);
        assert_eq!(assembly.matches('é').count(), 30_000);
        assert!(assembly.contains("kernel void last"));
    }
    Ok(())
}

/// The steps of `docs/debugging.md`.
#[test]
fn gdb_stops_in_a_kernel_and_shows_its_variables() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let file = |name: &str| scratch.path().join(name);
    let kernel = "kernel void test(global uint *out, global const uint *in) {
        struct { uint first; float half_of; } pair = {in[1], in[2] / 2.0f};
        uint product = pair.first * in[2];
        out[0] = product;
    }";
    fs::write(file("kernel.cl"), kernel)?;
    fs::write(file("in"), to_bytes(&input()))?;
    run(tools::clang()
        .args(["--target=spir64", "-O0", "-g", "-c", "-emit-llvm"])
        .arg(file("kernel.cl"))
        .arg("-o")
        .arg(file("kernel.bc")))?;
    for dialect in Target::OpenCl.dialects() {
        let module = Target::OpenCl.compile(&file("kernel.bc"), &["--debug", dialect], file("kernel.spv"))?;
        let mut gdb = Command::new(installed("tools/bin/gdb"));
        gdb.args([
            "-q",
            "-batch",
            "-ex=set breakpoint pending on",
            "-ex=break kernel.cl:4",
            "-ex=run",
            "-ex=info locals",
            "--args",
        ]);
        gdb.arg(tools::built("run-opencl")).arg(module).args(["-g -cl-opt-disable", "test", "1"]);
        let said = run(opencl::with_driver(&mut gdb).arg("buffer").arg(file("in")).arg("buffer").arg(file("in")))?;
        assert!(said.contains("pair = {first = 4, half_of = 3.5}") && said.contains("product = 28"), "{said}");
    }
    Ok(())
}
