//! AMD's target: its intrinsics, the packets that describe a launch, and the libraries OCML and OCKL.

mod intrinsics;
mod lanes;
mod libraries;
mod packets;

use throughline_ir::{AttributeValue, Error, GlobalId, Module, Result, Slot};

pub(super) use self::packets::{is_packet, lower_packets};
use super::device::Meaning;

pub(super) fn meaning(name: &str) -> Option<Meaning> {
    if let Some(intrinsic) = name
        .strip_prefix("llvm.amdgcn.")
        .or(name.strip_prefix("llvm.").filter(|rest| rest.starts_with("read_register.")))
    {
        // Only the types of overloads may follow an intrinsic's own name.
        let mut stem = intrinsic;
        loop {
            if let Some(formula) = intrinsics::formula(stem).or_else(|| lanes::formula(stem)) {
                return Some(Meaning::Formula(formula));
            }
            let is_type = |word: &str| {
                word.starts_with(['i', 'f', 'p', 'v', 'b']) && word.ends_with(|c: char| c.is_ascii_digit())
            };
            stem = stem.rsplit_once('.').filter(|(_, last)| is_type(last))?.0;
        }
    }
    name.strip_prefix("__ocml_").map_or_else(|| libraries::ockl(name.strip_prefix("__ockl_")?), libraries::ocml)
}

/// The lanes of the wavefronts that the module was built for.
pub(super) fn lanes(module: &Module) -> Result<u32> {
    let mut stated =
        module.defined_functions().into_iter().filter_map(|function| Some((function, stated_lanes(module, function)?)));
    let Some((_, first)) = stated.next() else { return Ok(if lanes::reaches_past_32(module) { 64 } else { 32 }) };
    match stated.find(|other| other.1 != first) {
        Some((function, other)) => {
            let message = format!("a module with wavefronts of both {first} and {other} lanes is not supported");
            Err(Error::unsupported(message).in_function(module, function))
        }
        None => Ok(first),
    }
}

fn stated_lanes(module: &Module, function: GlobalId) -> Option<u32> {
    let text = |name: &str| match module.attribute(module[function].attributes, Slot::Function, name)? {
        AttributeValue::Quoted(text) => Some(module.strings.text(text)),
        _ => None,
    };
    let features = text("target-features").unwrap_or_default();
    // Code for `amdgcnspirv` has both, and runs on either.
    let by_feature =
        [("+wavefrontsize32", 32), ("+wavefrontsize64", 64)].into_iter().find(|row| features.contains(row.0));
    by_feature
        .map(|row| row.1)
        .or_else(|| Some(if text("target-cpu")?.strip_prefix("gfx")?.starts_with('1') { 32 } else { 64 }))
}
