//! `throughline-run`, and through it the host library, on both drivers.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use serde_json::{Value, json};
use throughline_oracles::binary::to_bytes;
use throughline_oracles::driver::Argument;
use throughline_oracles::kernel::Kernel;
use throughline_oracles::targets::Target;
use throughline_oracles::tools::{self, attempt};
use throughline_oracles::{gpus, opencl, vulkan};

const TARGETS: [&str; 2] = ["vulkan", "opencl"];

struct Ended {
    status: Option<i32>,
    output: String,
    messages: String,
}

fn command(folder: &Path, line: &str) -> Command {
    let mut command = Command::new(tools::built("throughline-run"));
    command.current_dir(folder).args(line.split_whitespace());
    command
}

/// With both drivers. The validation layer must start, and find no fault.
fn run_in(folder: &Path, line: &str) -> Result<Ended> {
    let mut command = command(folder, line);
    opencl::with_driver(&mut command);
    if line.contains("--target opencl") {
        let (status, output, messages) = attempt(&mut command)?;
        return Ok(Ended { status, output, messages });
    }
    let mut rest = (None, String::new());
    let output = vulkan::with_driver(&mut command, |command| {
        let (status, output, messages) = attempt(command)?;
        rest = (status, messages);
        Ok(output)
    })?;
    Ok(Ended { status: rest.0, output, messages: rest.1 })
}

fn folder_of(kernel: &Kernel) -> &Path {
    kernel.source.parent().expect("it is a file")
}

fn run(kernel: &Kernel, line: &str) -> Result<Ended> {
    run_in(folder_of(kernel), &format!("kernel.bc {line}"))
}

impl Ended {
    #[track_caller]
    fn gave(&self, status: i32, output: &str) {
        assert_eq!((self.status, &*self.output), (Some(status), output), "{}", self.messages);
    }

    #[track_caller]
    fn said(&self, status: i32, part: &str) {
        let all = format!("{}{}", self.output, self.messages);
        assert!(self.status == Some(status) && all.contains(part), "{:?}: {all}", self.status);
    }
}

#[test]
fn the_command_in_the_readme_finds_the_bug_that_it_shows() -> Result<()> {
    let readme = fs::read_to_string(tools::root().join("README.md"))?.replace("\\\n", "");
    let (line, shown) =
        readme.split_once("$ throughline-run ").and_then(|it| it.1.split_once('\n')).expect("it has one");
    let shown = shown.split_once("```").expect("the block ends").0;
    assert!(shown.contains("out of bounds"));
    for target in TARGETS {
        run_in(&tools::root(), &format!("{line} --target {target}"))?.gave(1, shown);
    }
    Ok(())
}

#[test]
fn arguments_take_the_types_of_the_source_from_lists_and_files() -> Result<()> {
    let kernel = Kernel::new(
        "typedef struct { int shift; float scale; } Step;
        kernel void test(global float *out, global const short *in, global const uchar *more, Step step, float3 bias,
                         local float *scratch) {
          size_t at = get_global_id(0) + 2 * get_global_id(1);
          scratch[0] = (in[at] + more[at % 3] + step.shift) * step.scale;
          out[at] = scratch[0] + bias.z;
          if (at == 3) printf(\"last\");
        }",
        "-O2",
    )?;
    let folder = folder_of(&kernel);
    fs::write(folder.join("more.bin"), [10, 20, 30])?;
    let header = "{'descr': '<i2', 'fortran_order': False, 'shape': (2, 2), }";
    let numbers = [-1_i16, 2, 3, 4].map(i16::to_le_bytes).concat();
    fs::write(
        folder.join("in.npy"),
        [b"\x93NUMPY\x01\0\x76\0", format!("{header:117}\n").as_bytes(), &numbers].concat(),
    )?;
    let arguments = "--grid 2,2 zeros:2x2 in.npy @more.bin i32:-1,f32:0.5 0,0,1 scratch=4 --check bounds";
    let wanted = to_bytes(&[5.0, 11.5, 17.0, 7.5].map(f32::to_bits));
    for flags in ["--target vulkan", "--target opencl", "--buffer-addresses"] {
        let ended = run(&kernel, &format!("{arguments} {flags} --print out --save out=out.npy --save out=out.bin"))?;
        ended.gave(0, "last\nout = {5, 11.5, 17, 7.5}\n");
        assert_eq!(fs::read(folder.join("out.bin"))?, wanted);
        let saved = fs::read(folder.join("out.npy"))?;
        assert!(
            saved.ends_with(&wanted)
                && String::from_utf8_lossy(&saved).contains("'<f4', 'fortran_order': False, 'shape': (2, 2")
        );
    }
    for (from, to, message) in [
        (
            "scratch=4",
            "",
            "out: buffer of f32, in: buffer of i16, more: buffer of u8, step: 8 bytes, bias: 16 bytes of f32",
        ),
        ("zeros:2x2", "in.npy", "it holds i16, and f32 is wanted"),
        ("i32:-1,f32:0.5", "1,2", "the type of its numbers is not known"),
        ("zeros:2x2", "zeros:99999999999", "larger than the limit"),
        ("--check bounds", "--watch all --watch-item 2,0,0", "outside the launch"),
        ("--check bounds", "--print step", "`step` is none of the buffers"),
    ] {
        run(&kernel, &arguments.replace(from, to))?.said(2, message);
    }
    Ok(())
}

#[test]
fn images_samplers_and_a_shaders_resources_are_arguments_too() -> Result<()> {
    let kernel = Kernel::new(
        "kernel void test(write_only image2d_t to, read_only image2d_t from, sampler_t how) {
          write_imagef(to, (int2)(0, 0), read_imagef(from, how, (float2)(2, 1.5f)));
        }",
        "-O2",
    )?;
    for target in TARGETS {
        let ended = run(&kernel, &format!("f32:zeros:1x1x4 f32:range:2x3x4 linear --target {target}"))?;
        ended.gave(0, "to = {18, 19, 20, 21}\n");
    }
    let source = "RWStructuredBuffer<int> Out : register(u0); cbuffer Constants : register(b1) { int step; };
        [numthreads(2, 1, 1)] void main(unsigned id : SV_GroupIndex) { Out[id] += step; }";
    let shader = Kernel::hlsl(source, Target::Vulkan, "")?;
    run(&shader, "Out=i32:5,6 i32:-7")?.gave(0, "Out = {-2, -1}\n");
    Ok(())
}

#[test]
fn the_library_puts_addresses_into_buffers_and_values() -> Result<()> {
    let kernel = Kernel::new(
        "typedef struct { ulong sum; global const uint *more; } Node;
        kernel void test(global Node *node, Node other) { node->sum = *node->more + other.more[1]; }",
        "-O2 -cl-std=CL2.0",
    )?;
    let mut arguments = [
        Argument::Buffer(vec![0; 16]),
        Argument::Value(vec![0; 16]),
        Argument::Pointee(0, 8, to_bytes(&[30])),
        Argument::Pointee(1, 8, to_bytes(&[0, 12])),
    ];
    vulkan::launch(&kernel.compile(Target::Vulkan, &["--buffer-addresses"])?, "test", 1, &mut arguments)?;
    assert!(matches!(&arguments[0], Argument::Buffer(node) if node[..8] == 42_u64.to_le_bytes()), "{arguments:?}");
    Ok(())
}

#[test]
fn a_comparison_names_the_first_difference() -> Result<()> {
    // Vulkan's launches always have three dimensions.
    let kernel = Kernel::new(
        "kernel void test(global float *out, uint odd) {
          float root = sqrt(out[0]);
          uint axes = get_global_id(0) == odd ? get_work_dim() : 0;
          out[get_global_id(0) + 1] = root + axes;
        }",
        "-O0",
    )?;
    run(&kernel, "--compare 4,0 0")?.said(1, "kernel.cl:3: axes differs: 3 on Vulkan, and 1 on OpenCL\n");
    run(&kernel, "--compare --grid 2 4,0,0 1")?.said(1, "out[2] differs: 5 on Vulkan, and 3 on OpenCL\n");
    run(&kernel, "--compare=levels 4,0 0")?.gave(0, "-O0 and -O1 agree on 3 changes, and on every buffer\n");
    Ok(())
}

#[test]
fn a_trace_holds_the_source_and_each_step_as_text() -> Result<()> {
    let source = "kernel void test(global uint *out) { // </script><!--
          uint sum = 1;
          sum += out[sum];
          printf(\"<b>%u</b>\\n\", sum);
        }";
    let kernel = Kernel::new(source, "-O0")?;
    run(&kernel, "--trace page.html --check bounds 7")?.said(1, "(0, 0, 0)\n<b>1</b>\n");
    let page = fs::read_to_string(folder_of(&kernel).join("page.html"))?;
    let data = page.split_once("application/json\">").and_then(|it| it.1.split_once('<')).expect("it has data").0;
    let data: Value = serde_json::from_str(data)?;
    let file = &data["events"][1]["place"][0];
    assert_eq!(data["sources"][file.as_str().expect("it is a name")], format!("{source}\n"));
    assert_eq!(data["events"][1], json!({ "kind": "change", "place": [file, 2], "name": "sum", "value": "1" }));
    assert_eq!([&data["events"][2]["kind"], &data["events"][2]["place"][1]], [&json!("fault"), &json!(3)]);
    assert_eq!(data["events"][3], json!({ "kind": "text", "text": "<b>1</b>" }));
    Ok(())
}

#[test]
fn it_lists_the_devices_and_says_what_is_missing() -> Result<()> {
    let root = tools::root();
    let listed = run_in(&root, "--devices")?;
    listed.said(0, "Vulkan: llvmpipe");
    listed.said(0, "\nOpenCL: ");

    let empty = tempfile::tempdir()?;
    let mut bare = command(&root, "examples/tonemap.ll");
    bare.env("VK_DRIVER_FILES", empty.path()).env("OCL_ICD_VENDORS", empty.path());
    let (status, output, messages) = attempt(&mut bare)?;
    let ended = Ended { status, output, messages };
    ended.said(1, "lavapipe needs no GPU");
    ended.said(1, "CPU runtime needs no GPU");

    // lavapipe has no atomic sums of doubles.
    let kernel = Kernel::new("kernel void test() {}", "")?;
    let module = kernel.compile(Target::Vulkan, &[])?;
    let mut reflection = kernel.reflect(Target::Vulkan, &[])?;
    reflection["features"] = json!(["shaderInt64", "shaderSharedFloat64AtomicAdd"]);
    fs::write(vulkan::reflection_of(&module), reflection.to_string())?;
    let error = vulkan::launch(&module, "test", 1, &mut []).expect_err("it lacks a feature").to_string();
    assert!(error.contains("the device lacks `shaderSharedFloat64AtomicAdd`, which"), "{error}");
    Ok(())
}

#[test]
fn halves_are_converted_by_a_device_that_does_it_exactly_and_else_in_integers() -> Result<()> {
    let source = "kernel void test(global uint *words) {
      global half *halves = (global half *)words;
      vstore_half2(vload_half2(0, halves) * 1.5f, 1, halves); }";
    let kernel = Kernel::new(source, "-O2")?;
    let module = kernel.compile(Target::Vulkan, &[])?;
    let assembly = gpus::amd_assembly(&module, "test")?;
    assert!(assembly.contains("_f16") && !assembly.contains("pkrtz"), "{assembly}");

    let error =
        vulkan::launch(&module, "test", 1, &mut [Argument::Buffer(vec![0; 8])]).expect_err("lavapipe may flush");
    assert!(error.to_string().contains("compile with --portable-halves"), "{error}");
    // Both are subnormal, and 1.5 times 3 is a tie.
    let ended = run_in(folder_of(&kernel), &format!("kernel.bc --target vulkan {},0", 0x0003_0002))?;
    assert!(ended.output.contains(&0x0004_0003.to_string()), "{}{}", ended.output, ended.messages);
    Ok(())
}
