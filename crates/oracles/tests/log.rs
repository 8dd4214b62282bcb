//! The log of a shader, when it is full or damaged, through the command and both APIs.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Result, bail};
use serde_json::json;
use throughline::read_log;
use throughline_oracles::binary::to_words;
use throughline_oracles::driver::Argument;
use throughline_oracles::kernel::Kernel;
use throughline_oracles::targets::Target;
use throughline_oracles::tools::{self, attempt, root, run};
use throughline_oracles::{dxil, vulkan};

const ITEMS: usize = 64;
/// Each message takes five words: its number, two values, and a string with its length.
const SOURCE: &str = r#"kernel void test(global int *status, float scale) {
    uint id = get_global_id(0);
    status[id] = printf("item %u has %.1f, %s\n", id, scale * id, id & 1 ? "odd" : "even");
}"#;

struct Printed {
    /// Its folder has the files.
    _kernel: Kernel,
    reflection: PathBuf,
    buffer: Vec<u8>,
    /// How many calls said that they failed.
    failures: usize,
}

fn print(target: Target, words: usize) -> Result<Printed> {
    let kernel = Kernel::new(SOURCE, "-O2")?;
    let module = kernel.compile(target, &["--workgroup-size", "64,1,1"])?;
    let reflection = vulkan::reflection_of(&module);
    let runnable = if target == Target::Dxil { dxil::for_vulkan(&module)? } else { module };
    let mut arguments = [
        Argument::Buffer(vec![0; 4 * ITEMS]),
        Argument::Value(0.5_f32.to_le_bytes().into()),
        Argument::OwnLog(vec![0; 4 * words]),
    ];
    vulkan::launch(&runnable, "test", ITEMS as u32, &mut arguments)?;
    let [Argument::Buffer(status), _, Argument::OwnLog(buffer)] = arguments else { bail!("they keep their kinds") };
    let failures = to_words(&status).into_iter().filter(|&status| status == u32::MAX).count();
    Ok(Printed { _kernel: kernel, reflection, buffer, failures })
}

fn message(id: usize) -> String {
    format!("item {id} has {:.1}, {}", id as f32 / 2.0, ["even", "odd"][id % 2])
}

#[test]
fn a_full_log_keeps_what_fits_and_counts_the_rest() -> Result<()> {
    for (target, words, kept) in [
        (Target::Vulkan, 2 + 5 * ITEMS, ITEMS),
        (Target::Vulkan, 56, 10),
        (Target::Dxil, 52, 10),
        (Target::Vulkan, 2, 0),
    ] {
        let printed = print(target, words)?;
        let log = read_log(&fs::read_to_string(&printed.reflection)?, &printed.buffer)?;
        let whole = (0..ITEMS).filter(|&id| log.text.lines().any(|line| line == message(id))).count();
        assert_eq!([whole, log.text.lines().count()], [kept; 2], "{}", log.text);
        assert_eq!([log.lost as usize, printed.failures], [ITEMS - kept; 2]);
        assert_eq!(log.damage, None);
    }
    Ok(())
}

#[test]
fn a_watched_item_adds_to_the_log_of_an_earlier_launch_until_it_is_full() -> Result<()> {
    let kernel = Kernel::new("kernel void test() { for (uint turn = 0; turn < 2; turn++); }", "-O0")?;
    let module = kernel.compile(Target::Vulkan, &["--watch", "turn", "--watch-item", "5,0,0"])?;
    // Each message takes two words, and the last word is too few.
    let mut arguments = [Argument::OwnLog(vec![0; 4 * (2 + 2 * 4 + 1)])];
    for _ in 0..2 {
        vulkan::launch(&module, "test", 8, &mut arguments)?;
    }
    let [Argument::OwnLog(buffer)] = arguments else { bail!("it keeps its kind") };
    let log = read_log(&fs::read_to_string(vulkan::reflection_of(&module))?, &buffer)?;
    let values: Vec<_> = log.text.lines().filter_map(|line| Some(line.split_once(":1: turn = ")?.1)).collect();
    assert_eq!((&values[..], log.lost, log.damage), (&["0", "1", "2", "0"][..], 2, None));
    Ok(())
}

#[test]
fn the_log_comes_last_and_floats_need_no_doubles() -> Result<()> {
    let reflection = Kernel::new(SOURCE, "-O2")?.reflect(Target::Vulkan, &[])?;
    let log = reflection["entry_points"][0]["resources"].as_array().and_then(|all| all.last()).unwrap();
    assert_eq!([&log["purpose"], &log["binding"]], [&json!("log"), &json!(1)]);
    assert!(!reflection["features"].to_string().contains("Float64"), "{}", reflection["features"]);
    Ok(())
}

#[test]
fn damage_is_reported_and_what_came_before_is_kept() -> Result<()> {
    let Printed { reflection, buffer, _kernel, .. } = print(Target::Vulkan, 2 + 5 * ITEMS)?;
    let reflection = fs::read_to_string(reflection)?;
    let whole = read_log(&reflection, &buffer)?.text;
    for length in 0..buffer.len() {
        let log = read_log(&reflection, &buffer[..length])?;
        assert!(log.damage.is_some() && whole.starts_with(&log.text), "{length}");
        assert_eq!(log.text.lines().count(), length.saturating_sub(8) / 20);
    }
    // The number of the second message, and the length of its string.
    for position in [8 + 20, 8 + 20 + 15] {
        let mut flipped = buffer.clone();
        flipped[position] ^= 0xFF;
        let log = read_log(&reflection, &flipped)?;
        assert!(log.damage.is_some_and(|damage| damage.contains("byte 28")) && log.text.lines().count() == 1);
    }
    assert_eq!(read_log(&format!("\u{FEFF}{}", reflection.replace('\n', "\r\n")), &buffer)?.text, whole);
    for (old, new) in [("%.1f", "%n"), ("\"bits\": 32", "\"bits\": 0"), ("\"log\": {", "\"other\": {"), ("{", "")] {
        assert!(read_log(&reflection.replace(old, new), &buffer).is_err(), "{new}");
    }
    let wide = read_log(&reflection.replace("%.1f", "%99999999999.99999999999f"), &buffer)?;
    assert!(wide.text.lines().all(|line| (4095..4200).contains(&line.len())));
    Ok(())
}

#[test]
fn the_command_and_the_c_api_print_it() -> Result<()> {
    let printed = print(Target::Vulkan, 12)?;
    let file = printed.reflection.with_extension("log");
    let program = printed.reflection.with_extension("exe");
    let mut cc = Command::new("cc");
    cc.args(["-Wall", "-Wextra", "-Werror", "-I"]).arg(root().join("crates/c/include"));
    cc.arg(root().join("crates/c/examples/log.c")).arg(tools::built("libthroughline_c.so"));
    run(cc.arg("-o").arg(&program))?;

    let mut command = tools::throughline();
    command.arg("log");
    for mut reader in [command, Command::new(program)] {
        reader.arg(&printed.reflection).arg(&file);
        for (bytes, status, lines, complaint) in
            [(48, 0, 2, "62 messages were lost"), (40, 1, 1, "cut short at byte 28")]
        {
            fs::write(&file, &printed.buffer[..bytes])?;
            let (got, text, messages) = attempt(&mut reader)?;
            assert_eq!((got, text.lines().count()), (Some(status), lines), "{messages}");
            assert!(messages.contains(complaint), "{messages}");
        }
    }
    Ok(())
}
