//! What people see in RenderDoc, PIX and gdb. Each kernel gets `in[i]` = 3i + 1.

use std::fs;

use anyhow::{Context, Result};
use serde_json::{Value, json};
use throughline_oracles::debuggers::{gdb, pix, pix_registers, renderdoc};
use throughline_oracles::dxil;
use throughline_oracles::kernel::Kernel;
use throughline_oracles::targets::Target;
use throughline_oracles::tools::{self, run};

const ONE_THREAD: [&str; 2] = ["--workgroup-size", "1,1,1"];

fn in_renderdoc(source: &str, level: &str) -> Result<Vec<Value>> {
    renderdoc(&Kernel::new(source, "-O0")?.compile(Target::Vulkan, &["--embed-source", level])?)
}

fn assert_shows(stops: &[Value], line: u32, wanted: &[(&str, &str)]) -> Result<()> {
    let stop = stops.iter().rfind(|stop| stop["line"] == line).context("there is no stop on the line")?;
    for (name, value) in wanted {
        assert_eq!(stop["variables"][name], *value, "`{name}` in {stop}");
    }
    Ok(())
}

#[test]
fn renderdoc_shows_memory_with_names_and_signs() -> Result<()> {
    let source = "typedef struct { char tag; float3 place; int depth[2]; } Probe;
        struct Tally { uint count; float mean; };
        constant uint primes[3] = {2, 3, 5};
        kernel void test(volatile global uint *out, global const uint *in) {
          local int floor;
          floor = -in[1];
          Probe probe = {-3, (float3)(1, 2, in[2]), {-in[2], 9}};
          struct Tally tally = {primes[in[0]], 0.5f};
          struct { global const uint *from; int step; } walk = {in, -2};
          int scattered[2] = {1, 2};
          scattered[in[0]] = 6;
          bool is_odd = in[1] & 1;
          global const uint *cursor = in + in[1];
          out[0] = probe.tag + probe.place.z + probe.depth[0] + tally.count + floor + walk.from[1] + *cursor + is_odd + scattered[0];
        }";
    let stops = in_renderdoc(source, "-O0")?;
    let wanted = [
        ("floor", "-4"),
        ("primes", "{2 3 5}"),
        ("probe.tag", "-3"),
        ("probe.place.z", "7"),
        ("probe.depth[0]", "-7"),
        ("probe.depth[1]", "9"),
        ("tally", "{count:3 mean:0.5}"),
        ("walk.step", "-2"),
        ("scattered (raw bits)", "{1 6}"),
        ("is_odd", "0"),
        ("cursor", "?"),
        ("cursor (offset / 4)", "4"),
    ];
    assert!(stops.iter().all(|stop| stop["stack"] == json!(["test"])), "{stops:?}");
    assert_shows(&stops, 14, &wanted)
}

#[test]
fn renderdoc_follows_the_path_that_ran() -> Result<()> {
    let source = "static void fill(volatile global uint *out, uint count) {
          for (uint i = 0; i < count; i++) {
            if (out[i] == 99) return;
            out[i] = i;
          }
        }
        kernel void test(volatile global uint *out, global const uint *in) {
          uint low = in[1], high = in[2];
          if (in[0] == 5) {
            low = in[3];
            out[0] = low;
          } else if (in[0] == 1) {
            out[1] = low;
          } else {
            high = in[4];
            out[2] = high;
          }
          fill(out, low - 2);
          out[3] = low + high;
        }";
    let stops = in_renderdoc(source, "-O1")?;
    assert_shows(&stops, 13, &[("low", "4"), ("high", "7")])?;
    assert_shows(&stops, 4, &[("i", "1"), ("count", "2")])?;
    assert_shows(&stops, 19, &[("low", "4"), ("high", "7")])?;
    let lines: Vec<&Value> = stops.iter().map(|stop| &stop["line"]).collect();
    assert_eq!(json!(lines), json!([8, 9, 12, 13, 14, 18, 2, 3, 4, 2, 3, 4, 2, 19, 20]));
    Ok(())
}

#[test]
fn renderdoc_shows_this_and_global_memory() -> Result<()> {
    let source = "struct Range { int low, high; char tag;
          int widen(int by) {
            low -= by;
            high += by;
            return high - low + tag;
          } };
        struct Pair { float weight; Range range; };
        struct Tally { int count; float mean; }; global Tally tally;
        kernel void test(volatile global uint *out, global const uint *in) {
          int seven = in[2];
          Pair pair;
          pair.weight = 0.5f, pair.range.low = -seven, pair.range.high = seven, pair.range.tag = -3;
          out[0] = pair.range.widen(1);
          auto scale = [&](int by) {
            return by * pair.range.low + seven;
          };
          tally.count = scale(2);
          out[1] = tally.count + pair.range.widen(2);
        }";
    for level in ["-O0", "-O2 -fno-inline"] {
        let kernel = Kernel::new(source, &format!("{level} -cl-std=clc++2021"))?;
        let stops = renderdoc(&kernel.compile(Target::Vulkan, &["--embed-source"])?)?;
        assert_shows(&stops, 3, &[("(*this).low", "-8"), ("(*this).high", "8"), ("(*this).tag", "-3")])?;
        assert_shows(&stops, 5, &[("(*this).low", "-10"), ("(*this).high", "10")])?;
        assert_shows(&stops, 19, &[("pair.range.low", "-10"), ("tally (last seen).count", "-9")])?;
        let frames = |line: u32| stops.iter().find(|stop| stop["line"] == line).map(|stop| &stop["frames entered"]);
        assert_eq!(frames(3), frames(5), "a store to the caller's variable makes a step there");
    }
    Ok(())
}

#[test]
fn renderdoc_is_true_without_the_source() -> Result<()> {
    let source = "kernel void test(volatile global uint *out, global const uint *in) {
          struct { struct { int low, high; } first, second; } nest = {{in[1], in[2]}, {in[3], in[4]}};
          bool is_large = in[5] > 99;
          int3 lanes = (int3)(nest.first.high, -2, nest.second.low);
          int2 changed = (int2)(1, 2); out[1] = changed.y; changed.x = in[2]; out[2] = changed.x;
          out[0] = nest.first.low + lanes.x + lanes.z + nest.second.high;
        }";
    let stops = renderdoc(&Kernel::new(source, "-O0")?.compile(Target::Vulkan, &["-O1"])?)?;
    let wanted = [
        ("nest.first.high", "7"),
        ("nest.second.low", "10"),
        ("is_large", "{}"),
        ("changed", "{},{}"),
        ("lanes.y", "-2"),
        ("lanes.z", "10"),
    ];
    assert_shows(&stops, 6, &wanted)
}

#[test]
fn pix_gives_each_member_its_own_register_or_none() -> Result<()> {
    let source = "struct Link { struct Link *next; char mark; float3 place; float mass; };
        enum Mode { SLOW = 3, FAST = 8 };
        static void grow(float4 *size) { *size += 1; }
        kernel void test(volatile global uint *out, global const uint *in) {
          local uint total;
          total = 11;
          struct Link link = {0, 1, (float3)(in[1]), 6};
          union { uint bits; float real; } both = {in[4]}, fixed; fixed.bits = 9;
          enum Mode mode = FAST;
          float4 size = in[2];
          grow(&size);
          char bytes[5] = {in[2], 1, 2, 3, 4};
          uint level = in[3];
          out[1] = level;
          level = 5;
          out[0] = link.place.y + link.mass + both.bits + mode + size.x + bytes[in[0]] + level + total;
        }";
    let kernel = Kernel::new(source, "-O0")?;
    for level in ["-O0", "-O1"] {
        let listed = pix(&kernel.compile(Target::Dxil, &[&ONE_THREAD[..], &[level]].concat())?, 16)?;
        let stored =
            |name: &str| listed.get(name).map(|stores| stores.as_ref().map_or("none".into(), |all| all.join(" ")));
        let wanted = [
            ("link.mass", "6.000000e+00"),
            ("link.next", "none"),
            ("bytes[1]", "none"),
            ("mode", "8"),
            ("level", "% 5"),
            ("total", "11 %"),
            ("link.place[1]", "%"),
            ("both.bits", "%"),
            ("both.real", "%"),
            ("fixed.bits", "9"),
        ];
        for (name, value) in wanted {
            assert!(stored(name).is_some_and(|stores| stores.ends_with(value)), "`{name}` at {level}: {listed:?}");
        }
    }
    Ok(())
}

const SHADER: &str = "RWStructuredBuffer<int> words; cbuffer Steps { int steps[2]; };
    [numthreads(1, 1, 1)] void main() {
      int level = 5;
      words[0] = level + steps[1];
    }";

#[test]
fn pix_loads_hlsl_and_dxc_assembles_its_text() -> Result<()> {
    let kernel = Kernel::hlsl(SHADER, Target::Dxil, "-debug-info-kind=constructor")?;
    let container = kernel.compile(Target::Dxil, &[])?;
    assert_eq!(pix(&container, 4)?["level"], Some(vec!["5".to_owned()]));
    let text = container.with_extension("ll");
    run(tools::throughline().arg("compile").arg(&kernel.bitcode).args(["--emit", "asm", "-o"]).arg(&text))?;
    run(dxil::dxc().arg("assemble").arg(&text)).map(drop)
}

#[test]
fn a_container_of_dxc_is_repaired_and_explained() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let [source, container, repaired] = ["shader.hlsl", "in.dxil", "out.dxil"].map(|name| folder.path().join(name));
    fs::write(&source, SHADER)?;
    run(dxil::dxc().arg("compile").arg(&source).arg(&container).args(["cs_6_0", "-Od", "-Zi", "-Qembed_debug"]))?;
    fs::remove_file(source)?;
    run(tools::throughline().arg("opt").arg(&container).arg("-o").arg(&repaired))?;
    run(dxil::dxc().arg("validate").arg(&repaired))?;
    assert_eq!(dxil::parts(&repaired)?["DXIL"], dxil::parts(&container)?["DXIL"]);
    assert!(pix_registers(&repaired, 4)?["level"].is_some());

    let text = run(tools::throughline().arg("explain").arg(&repaired))?;
    assert!(text.contains("words[0] = level + steps[1];") && text.contains("● level = "), "{text}");
    Ok(())
}

#[test]
fn gdb_shows_grids_captures_and_members() -> Result<()> {
    let source = "#pragma OPENCL EXTENSION __cl_clang_bitfields : enable
        struct Base { int low; static int made; }; int Base::made = 12;
        struct Range : Base { static constexpr constant int LIMIT = 40; int high; uint flag : 3; int step : 5; };
        kernel void test(global uint *out, global const uint *in) {
          int seven = in[2];
          int grid[2][3] = {{seven, 1, 2}, {3, 4, 5}};
          Range range;
          range.low = -seven, range.high = Range::LIMIT, range.flag = 5, range.step = -7, Base::made++;
          auto sum = [seven, range, &grid](int more) {
            return seven + range.low + grid[1][2] + more;
          };
          out[0] = sum(grid[1][seven & 1]);
        }";
    let kernel = Kernel::new(source, "-O0 -cl-std=clc++2021")?;
    for dialect in Target::OpenCl.dialects() {
        let module = kernel.compile(Target::OpenCl, &["--debug", dialect])?;
        let said = gdb(
            &module,
            "kernel.cl:10",
            &["p seven", "p grid[1][2]", "p Base::made", "up", "p grid", "p range.low", "p range", "bt 3"],
        )?;
        for wanted in ["$1 = 7", "$2 = 5", "$3 = 13", "$4 = {{7, 1, 2}, {3, 4, 5}}", "$5 = -7", "LIMIT = 40"] {
            assert!(said.contains(wanted), "`{wanted}` in {dialect}: {said}");
        }
        let has_bit_fields = *dialect == "nonsemantic";
        assert_eq!([said.contains("flag = "), said.contains("flag = 5, step = -7")], [has_bit_fields; 2], "{said}");
        assert!(said.contains("in stub of test") && !said.contains("__clang_ocl_kern_imp"), "{said}");
    }
    Ok(())
}

#[test]
fn explain_finds_the_source_and_shows_a_part() -> Result<()> {
    let source = "constant uint unused = 3;
        kernel void test(global uint *out) {
          uint first = out[1];
          uint second = first * first;
          union { uint bits; float real; } dropped = {out[4]};
          out[0] = second + dropped.bits;
        }";
    let kernel = Kernel::new(source, "-O2 -fdebug-prefix-map=/=/nowhere/")?;
    let report = kernel.source.with_extension("json");
    let explain = |flags: &[&str]| {
        let mut command = tools::throughline();
        command.arg("explain").arg(&kernel.bitcode).args(["--target", "vulkan", "--debug-report"]).arg(&report);
        tools::attempt(command.args(flags))
    };
    let (_, text, messages) = explain(&["--line", "4", "--variable", "second"])?;
    assert!(text.contains("uint second = first * first") && text.contains("● second = "), "{text}{messages}");
    assert!(!text.contains("● first") && !text.contains("OpStore") && !text.contains("called at"), "{text}");
    assert_eq!(messages, "");

    let account: Value = serde_json::from_slice(&fs::read(&report)?)?;
    assert_eq!(account["functions"].as_array().map(Vec::len), Some(1));
    assert_eq!(account["functions"][0]["variables_without_records"][0]["name"], "dropped");
    assert_eq!(account["globals"]["losses"][0]["name"], "unused");

    assert_eq!(explain(&["--line", "40"])?.0, Some(1));
    fs::write(&kernel.source, source.replace("first * first", "first + first"))?;
    assert!(explain(&[])?.2.contains("has changed since it was compiled"));
    Ok(())
}
