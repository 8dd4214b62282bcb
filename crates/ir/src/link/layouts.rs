//! Makes sure that one data layout serves all parts.
//!
//! LLVM only warns if layouts differ. Their text changes from version to version, mostly to no effect, but a size
//! that changes would make the code wrong. So this compares what each layout makes of the types that a part has.

use super::{Outcome, Part, clash};
use crate::{DataLayout, Error, Module, Type};

/// The first layout that a part states. A part that states none accepts any.
pub(super) fn common(parts: &mut [Part]) -> Outcome<DataLayout> {
    let Some(first) = parts.iter().position(|part| !part.module.layout.text().is_empty()) else {
        return Ok(DataLayout::default());
    };
    let text = parts[first].module.layout.text().to_owned();
    // A copy would carry the offsets of another module's structs.
    let fresh = || DataLayout::parse(&text).expect("a reader has parsed it before");
    for position in first + 1..parts.len() {
        let module = &mut parts[position].module;
        if module.layout.text().is_empty() || module.layout.text() == text {
            continue;
        }
        let before = measures(module);
        let own = std::mem::replace(&mut module.layout, fresh());
        let changed = before.into_iter().zip(measures(module)).find(|(before, after)| before != after);
        let what = match changed {
            _ if own.big_endian != module.layout.big_endian => "the order of bytes".to_owned(),
            _ if own.alloca_space != module.layout.alloca_space => "the address space of the stack".to_owned(),
            Some(((ty, _), _)) => format!("the type `{}`", module.display_type(ty)),
            None => continue,
        };
        return Err(clash(parts, [first, position], |first, second| {
            Error::invalid(format!("the data layouts of {first} and of {second} disagree on {what}"))
        }));
    }
    Ok(fresh())
}

/// The size of each type, then the offset of each field.
fn measures(module: &Module) -> Vec<(Type, u64)> {
    let mut measures = Vec::new();
    for (ty, _) in module.types.iter() {
        let fields = 0..module.types.fields(ty).unwrap_or_default().len() as u64;
        measures.push((ty, module.size_of(ty)));
        measures.extend(fields.map(|field| (ty, module.member_offset(ty, field))));
    }
    measures
}
