//! What a snapshot keeps of an output. A long one becomes counts, so that a change to a code generator gives a
//! diff that can be read.

use std::collections::BTreeMap;

/// An output of at most this many lines is kept whole.
const SHORT: usize = 25;
const WIDTH: usize = 110;

/// `output` itself, or how often each operation occurs in it.
pub fn of(output: &str) -> String {
    let lines: Vec<&str> = output.lines().filter(|line| !line.is_empty()).collect();
    if lines.len() <= SHORT {
        return lines.iter().flat_map(|&line| [line, "\n"]).collect();
    }
    let operation = if output.starts_with("; SPIR-V") { spirv_operation } else { llvm_operation };
    let mut counts = BTreeMap::<&str, usize>::new();
    lines.into_iter().filter_map(operation).for_each(|name| *counts.entry(name).or_default() += 1);

    let mut rows = vec![String::new()];
    for (name, count) in counts {
        let item = if count == 1 { format!(" {name}") } else { format!(" {name}*{count}") };
        match rows.last_mut() {
            Some(row) if row.len() + item.len() <= WIDTH => *row += &item,
            _ => rows.push(item),
        }
    }
    rows.join("\n") + "\n"
}

/// The words of a line, after the name of its result.
fn words(line: &str) -> impl Iterator<Item = &str> {
    let rest = line.split_once(" = ").filter(|(name, _)| name.trim_start().starts_with(['%', '@']));
    rest.map_or(line, |(_, rest)| rest).split_whitespace()
}

fn spirv_operation(line: &str) -> Option<&str> {
    let mut words = words(line);
    match words.next()?.strip_prefix("Op")? {
        "ExtInst" => words.nth(2),
        // These decide which devices can run the module.
        "Capability" | "Extension" => words.next(),
        name => Some(name),
    }
}

fn llvm_operation(line: &str) -> Option<&str> {
    if line.starts_with('@') {
        return Some("global");
    }
    if !line.starts_with("  ") {
        return line.starts_with("define ").then_some("define");
    }
    match words(line).next()? {
        "call" | "tail" => {
            let callee = line.split_once('@').and_then(|(_, rest)| rest.split('(').next());
            callee.filter(|name| name.starts_with("llvm.") || name.starts_with("dx.op.")).or(Some("call"))
        }
        // The cases of a switch.
        _ if line.starts_with("    i") || line == "  ]" => None,
        word => word.split('(').next(),
    }
}
