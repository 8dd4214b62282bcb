//! Control flow that is nested deeper than SPIR-V allows is flattened if it can be, and otherwise refused.

use std::fmt::Write;

use throughline::{Emit, Options, Target, compile};

const DEPTH: usize = 1100;

/// A kernel whose blocks `down.N` each lead one level in, and `up.N` one level out.
fn nested(down: fn(usize) -> String, up: fn(usize) -> String) -> Result<String, String> {
    let mut text = "define spir_kernel void @test(ptr addrspace(1) %p) {\nbr label %down.0\n".to_owned();
    for level in 0..DEPTH {
        let test = format!("%c.{level} = load volatile i1, ptr addrspace(1) %p");
        writeln!(text, "down.{level}:\n{test}\n{}\nup.{}:\n{}", down(level), level + 1, up(level)).unwrap();
    }
    writeln!(text, "down.{DEPTH}:\nbr label %up.{DEPTH}\nup.0:\nret void\n}}").unwrap();
    let mut options = Options::default();
    options.target = Some(Target::Vulkan);
    options.emit = Emit::Assembly;
    let output = compile(text.as_bytes(), &options).map_err(|error| error.to_string())?;
    Ok(String::from_utf8(output.bytes).unwrap())
}

#[test]
fn deep_selections_are_flattened() {
    let down = |level| format!("br i1 %c.{level}, label %down.{}, label %up.{level}", level + 1);
    let assembly = nested(down, |level| format!("br label %up.{level}")).unwrap();
    let mut open = Vec::new();
    let mut deepest = 0;
    for line in assembly.lines() {
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            ["OpSelectionMerge", merge, ..] => open.push(merge),
            [label, "=", "OpLabel"] => drop(open.pop_if(|merge| *merge == label)),
            _ => {}
        }
        deepest = deepest.max(open.len());
    }
    assert!(open.is_empty() && (2..100).contains(&deepest), "selections are {deepest} deep");
}

#[test]
fn deep_loops_are_refused() {
    let up = |level| format!("br i1 %c.{level}, label %down.{level}, label %up.{level}");
    let error = nested(|level| format!("br label %down.{}", level + 1), up).unwrap_err();
    assert!(error.contains("nested more than 1023 deep"), "{error}");
}
