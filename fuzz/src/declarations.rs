//! Calls a builtin that a module declares, with one of its types changed. Changing a declaration and
//! its calls alike is beyond a mutator that goes a word at a time.

use fastrand::Rng;

/// A kernel that makes one such call.
pub fn miscalled(module: &str, types: &[&str], rng: &mut Rng) -> Option<String> {
    let declaration =
        rng.choice(module.lines().filter_map(|line| line.strip_prefix("declare ")).collect::<Vec<_>>())?;
    let (result, rest) = declaration.split_once(" @")?;
    let (name, rest) = rest.split_once('(')?;
    let params = rest.rsplit_once(')')?.0.replace(" noundef", "");
    // Types with commas of their own come out broken, and the reader refuses those.
    let mut parts: Vec<&str> = [result].into_iter().chain(params.split_terminator(", ")).collect();
let old = *rng.choice(&parts)?;
let new = *rng.choice(types)?;
    parts.iter_mut().filter(|part| **part == old && rng.u8(..4) != 0).for_each(|part| *part = new);

let result = parts[0];
let params = parts[1..].join(", ");
    let arguments: Vec<String> = parts[1..].iter().zip(0..).map(|(ty, number)| format!("{ty} %a{number}")).collect();
    let arguments = arguments.join(", ");
    Some(format!(
        "declare {result} @{name}({params})\ndefine spir_kernel void @k({arguments}) {{\n\
         call {result} @{name}({arguments})\nret void\n}}\n"
    ))
}
