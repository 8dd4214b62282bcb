//! SPIR-V as input: under PoCL, as other tools write it, on the shader targets, and damaged.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use tempfile::TempDir;
use throughline_oracles::binary::{to_bytes, to_words};
use throughline_oracles::driver::{self, Argument};
use throughline_oracles::round_trip::{check_with_llvm, read_back};
use throughline_oracles::targets::{self, Target};
use throughline_oracles::tools::{self, attempt, installed, run};

/// A barrier, an atomic, a library function with a pointer, and a conversion of a vector.
const KERNEL: &str = "
kernel void test(global uint *out, global const uint *restrict in) {
  local uint shared[4];
  size_t item = get_local_id(0);
  shared[item] = in[item];
  barrier(CLK_LOCAL_MEM_FENCE);
  float whole, part = fract(shared[3 - item] / 4.0f, &whole);
  int2 both = convert_int2((float2)(max(whole, 1.0f), 100 * part));
  out[item] = 1000 * both.x + both.y;
  atomic_add(&out[4], mul_hi(in[item], 0x80000000u));
}";
const WRITTEN: [u32; 5] = [2050, 1075, 1000, 1025, 10];

/// Adds the constants 7 and 8, of which the second is a float, to `in[1]`.
const SPECIALISABLE: &str = r#"
OpCapability Addresses
OpCapability Kernel
OpCapability Int64
OpMemoryModel Physical64 OpenCL
OpEntryPoint Kernel %test "test"
%file = OpString "sum.cl"
OpDecorate %seven SpecId 7
OpDecorate %eight SpecId 8
%void = OpTypeVoid
%uint = OpTypeInt 32 0
%float = OpTypeFloat 32
%pointer = OpTypePointer CrossWorkgroup %uint
%signature = OpTypeFunction %void %pointer %pointer
%one = OpConstant %uint 1
%seven = OpSpecConstant %uint 100
%eight = OpSpecConstant %float 2000
%twice = OpSpecConstantOp %uint IAdd %seven %seven
%test = OpFunction %void None %signature
%out = OpFunctionParameter %pointer
%in = OpFunctionParameter %pointer
%entry = OpLabel
OpLine %file 41 3
%second = OpInBoundsPtrAccessChain %pointer %in %one
%given = OpLoad %uint %second
%sum = OpIAdd %uint %given %twice
OpStore %out %sum
%next = OpInBoundsPtrAccessChain %pointer %out %one
%bits = OpBitcast %uint %eight
OpStore %next %bits
OpReturn
OpFunctionEnd"#;

struct Scratch(TempDir);

impl Scratch {
    fn new() -> Result<Self> {
        Ok(Self(tempfile::tempdir()?))
    }

    fn file(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn assembled(&self, text: &str) -> Result<PathBuf> {
        fs::write(self.file("in.spvasm"), text)?;
        let mut command = tools::spirv_tool("spirv-as");
        run(command.args(["--target-env", "spv1.2"]).arg(self.file("in.spvasm")).arg("-o").arg(self.file("in.spv")))?;
        Ok(self.file("in.spv"))
    }

    /// [`KERNEL`] from LLVM's own back end, and from throughline with debug info.
    fn kernels(&self) -> Result<[PathBuf; 2]> {
        fs::write(self.file("kernel.cl"), KERNEL)?;
        for (flags, name) in [("--target=spirv64v1.2 -O2", "llvm.spv"), ("--target=spir64 -g -emit-llvm", "kernel.bc")]
        {
            run(tools::clang()
                .args(flags.split(' '))
                .args(["-c", "-cl-kernel-arg-info"])
                .arg(self.file("kernel.cl"))
                .arg("-o")
                .arg(self.file(name)))?;
        }
        Ok([self.file("llvm.spv"), Target::OpenCl.compile(&self.file("kernel.bc"), &[], self.file("own.spv"))?])
    }

    fn text_of(&self, module: &Path, flags: &[&str]) -> Result<String> {
        let bitcode = read_back(module, flags, self.file("back.bc"))?;
        run(tools::clang()
            .args(["-cc1", "-triple", "spir64", "-w", "-disable-llvm-passes", "-emit-llvm", "-o", "-"])
            .arg(bitcode))
    }
}

fn refusal(arguments: &[&str], module: &Path) -> Result<String> {
    let (status, _, messages) = attempt(tools::throughline().args(arguments).arg(module).args(["-o", "-"]))?;
    ensure!(status == Some(1), "{arguments:?} ended with {status:?}: {messages}");
    Ok(messages)
}

fn check_mentions(text: &str, parts: &[&str]) -> Result<()> {
    let missing = parts.iter().find(|&part| !text.contains(part));
    ensure!(missing.is_none(), "{missing:?} is not in:\n{text}");
    Ok(())
}

#[test]
fn pocl_loads_spirv_through_throughline() -> Result<()> {
    let scratch = Scratch::new()?;
    let translator = scratch.file("llvm-spirv");
    let run_with_it = |module: &Path| {
        let mut command = Command::new(tools::built("run-opencl"));
        command.env("OPENCL_DYLIB_PATH", installed("opencl/lib/libOpenCL.so.1"));
        command.env("OCL_ICD_VENDORS", installed("pocl/etc/OpenCL/vendors")).env("POCL_PATH_LLVM_SPIRV", &translator);
        command.env("POCL_KERNEL_CACHE", "0").env("POCL_CACHE_DIR", scratch.file("cache"));
        let mut buffers = targets::buffers();
        driver::run(command.arg(module).args(["", "test", "4"]), &mut buffers).map(|_| buffers)
    };
    let modules = scratch.kernels()?;
    symlink("/bin/false", &translator)?;
    ensure!(run_with_it(&modules[0]).is_err(), "PoCL does not use the translator that it is given");
    fs::remove_file(&translator)?;
    symlink(tools::built("throughline"), &translator)?;
    for module in modules {
        let [Argument::Buffer(out), _] = run_with_it(&module)? else { unreachable!() };
        assert_eq!(to_words(&out)[..5], WRITTEN, "{}", module.display());
    }
    Ok(())
}

#[test]
fn what_llvms_back_end_writes_runs_on_every_target_in_either_byte_order() -> Result<()> {
    let scratch = Scratch::new()?;
    let [module, _] = scratch.kernels()?;
    let swapped: Vec<u32> = to_words(&fs::read(&module)?).into_iter().map(u32::swap_bytes).collect();
    fs::write(scratch.file("swapped.spv"), to_bytes(&swapped))?;
    for &target in Target::ALL {
        let flags = ["--entry=test", "--workgroup-size=4,1,1"];
        let output = target.compile(&module, &flags, scratch.file("out"))?;
        assert_eq!(target.launch(&output, 4)?.out[..5], WRITTEN, "{target:?}");
        target.compile_unchecked(&scratch.file("swapped.spv"), &flags, &scratch.file("other"))?;
        assert_eq!(fs::read(output)?, fs::read(scratch.file("other"))?);
    }
    Ok(())
}

#[test]
fn each_environment_has_its_own_names() -> Result<()> {
    let scratch = Scratch::new()?;
    let [_, module] = scratch.kernels()?;
    let common =
        ["@_Z12get_local_idj(", "@_Z5fractfPf(", "@_Z12convert_int2Dv2_f(", "@_Z6mul_hijj(", "!kernel_arg_addr_space"];
    let old = scratch.text_of(&module, &[])?;
    check_mentions(&old, &common)?;
    check_mentions(
        &old,
        &["@_Z7barrierj(", "@_Z10atomic_addPU3AS1Vii(", "!{!\"out\", !\"in\"}", "name: \"whole\"", "line: 7, column:"],
    )?;
    let new = scratch.text_of(&module, &["--spirv-target-env=CL2.0"])?;
    check_mentions(&new, &common)?;
    check_mentions(&new, &["@_Z18work_group_barrierj12memory_scope(", "@_Z25atomic_fetch_add_explicit"])?;
    let friendly = scratch.text_of(&module, &["--spirv-target-env=SPV-IR"])?;
    check_mentions(
        &friendly,
        &["@_Z22__spirv_ControlBarrieriii(", "@_Z32__spirv_BuiltInLocalInvocationIdi(", "@_Z17__spirv_ocl_fractfPf("],
    )?;
    let with_globals = scratch.text_of(&module, &["--spirv-target-env=SPV-IR", "--spirv-builtin-format=global"])?;
    check_mentions(&with_globals, &["@__spirv_BuiltInLocalInvocationId = external"])
}

#[test]
fn specialisation_constants_are_listed_set_and_left_to_vulkan() -> Result<()> {
    let scratch = Scratch::new()?;
    let module = scratch.assembled(SPECIALISABLE)?;
    assert_eq!(
        run(tools::throughline().args(["llvm-spirv", "--spec-const-info"]).arg(&module))?,
        "Number of scalar specialization constants in the module = 2\n\
         Spec const id = 7, size in bytes = 4, type = i32\nSpec const id = 8, size in bytes = 4, type = f32\n"
    );
    let written = |target: Target, input: &Path| -> Result<Vec<u32>> {
        let output = target.compile(input, &["--entry=test", "--workgroup-size=1,1,1"], scratch.file("out"))?;
        Ok(target.launch(&output, 1)?.out[..2].to_vec())
    };
    for values in ["7:i32:-1 8:f32:1.5", "7:i32:0xFFFFFFFF  8:i32:1069547520"] {
        let bitcode = read_back(&module, &["--spec-const", values], scratch.file("set.bc"))?;
        assert_eq!(written(Target::OpenCl, &bitcode)?, [2, 1.5f32.to_bits()]);
    }
    assert_eq!(written(Target::Dxil, &module)?, [204, 2000f32.to_bits()]);
    // The tests' host gives each constant its own id.
    assert_eq!(written(Target::Vulkan, &module)?, [18, 8]);
    check_mentions(
        &refusal(&["llvm-spirv", "-r", "--spec-const=9:i32:1"], &module)?,
        &["no specialisation constant 9"],
    )?;
    check_mentions(&refusal(&["llvm-spirv", "-r", "--spec-const=7:i64:1"], &module)?, &["64 bits for the constant 7"])
}

#[test]
fn plain_lines_come_back_as_a_line_table() -> Result<()> {
    let scratch = Scratch::new()?;
    let text = scratch.text_of(&scratch.assembled(SPECIALISABLE)?, &[])?;
    check_mentions(&text, &["filename: \"sum.cl\"", "!DILocation(line: 41, column: 3", "emissionKind: LineTablesOnly"])
}

#[test]
fn what_is_forbidden_or_for_graphics_is_refused_by_name() -> Result<()> {
    let scratch = Scratch::new()?;
    let extended = SPECIALISABLE.replace("OpMemoryModel", "OpExtension \"SPV_KHR_expect_assume\"\nOpMemoryModel");
    let module = scratch.assembled(&extended)?;
    check_mentions(&refusal(&["llvm-spirv", "-r", "--spirv-ext=-all"], &module)?, &["SPV_KHR_expect_assume"])?;
    check_mentions(&refusal(&["llvm-spirv", "-r", "--spirv-max-version=1.1"], &module)?, &["is SPIR-V 1.2"])?;
    let shader = Target::Vulkan.compile(&module, &[], scratch.file("shader.spv"))?;
    check_mentions(&refusal(&["compile"], &shader)?, &["shader", "at word"])
}

#[test]
fn damage_is_an_error_at_its_word_or_gives_what_llvm_accepts() -> Result<()> {
    let scratch = Scratch::new()?;
    let words = to_words(&fs::read(scratch.assembled(SPECIALISABLE)?)?);
    let damaged = scratch.file("damaged.spv");
    let mut accepted = Vec::new();
    for position in 5..words.len() {
        let mut changed = words.clone();
        changed[position] ^= 1 << (position % 3);
        fs::write(&damaged, to_bytes(&changed))?;
        let bitcode = scratch.file(&format!("{position}.bc"));
        match attempt(tools::throughline().args(["llvm-spirv", "-r"]).arg(&damaged).arg("-o").arg(&bitcode))? {
            (Some(0), ..) => accepted.push(bitcode),
            (status, _, messages) => {
                ensure!(status == Some(1) && !messages.contains("internal"), "{position}: {messages}")
            }
        }
    }
    assert!(accepted.len() < words.len() / 2);
    check_with_llvm(tools::clang(), &accepted)?;
    // The store's pointer is now an id that nothing defines.
    let store = words.len() - 5;
    fs::write(&damaged, to_bytes(&[&words[..=store], &[9999], &words[store + 2..]].concat()))?;
    check_mentions(&refusal(&["compile"], &damaged)?, &["%9999", &format!("at word {store}")])
}

#[test]
fn opt_writes_bitcode_that_old_and_new_llvms_read() -> Result<()> {
    let scratch = Scratch::new()?;
    let mut written = Vec::new();
    for path in throughline_oracles::file_test::find(&["ll"])? {
        // LLVM 16 takes some newer intrinsics for older ones whose names start alike.
        let text = String::from_utf8_lossy(&fs::read(&path)?).into_owned();
        if text.contains("extract.last.active") || text.contains("cttz.elts") {
            continue;
        }
        let bitcode = scratch.file(&format!("{}.bc", written.len()));
        let mut command = tools::throughline();
        let (status, _, messages) = attempt(command.args(["opt", "--bitcode"]).arg(&path).arg("-o").arg(&bitcode))?;
        ensure!(matches!(status, Some(0 | 1)) && !messages.contains("internal"), "{}: {messages}", path.display());
        written.extend((status == Some(0)).then_some((path, bitcode)));
    }
    assert!(written.len() > 100);
    let all: Vec<PathBuf> = written.iter().map(|(_, bitcode)| bitcode.clone()).collect();
    for clang in [|| tools::older_clang(16), tools::clang] {
        if check_with_llvm(clang(), &all).is_ok() {
            continue;
        }
        // Some tests are of input that LLVM rejects.
        let is_sound = |path: &PathBuf| check_with_llvm(tools::clang(), std::slice::from_ref(path)).is_ok();
        let faults: Vec<String> = written
            .iter()
            .filter_map(|(path, bitcode)| {
                let error = check_with_llvm(clang(), std::slice::from_ref(bitcode)).err().filter(|_| is_sound(path))?;
                Some(format!("{}: {error}", path.display()))
            })
            .collect();
        ensure!(faults.is_empty(), "{}", faults.join("\n"));
    }
    Ok(())
}
