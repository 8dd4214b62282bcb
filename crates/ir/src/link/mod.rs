//! Joins modules into one, by the rules of LLVM's linker.
//!
//! All parts are known at the start. So each name is settled once, and each part is then moved into a fresh module
//! in one sweep over its tables, which keeps the whole linear however many parts there are.

mod comdats;
mod flags;
mod globals;
mod import;
mod layouts;
mod symbols;
mod types;

use self::import::Import;
use self::symbols::Symbols;
use crate::entity::SideTable;
use crate::{Error, GlobalId, Module};

/// One of the modules to join. Its code must have passed the verifier.
pub struct Part<'a> {
    /// What messages about earlier parts call it. So the first needs none.
    pub name: &'a str,
    /// As it was read.
    pub module: Module,
    /// It is added to each [`Source::offset`](crate::Source::offset), so that an offset tells its file too.
    pub first_offset: u32,
}

/// An error or a warning, and the part that it is to be reported under.
pub struct Blame {
    /// The position of the part that the message calls "this file".
    pub part: usize,
    /// It has no span.
    pub error: Error,
}

/// What [`link`] makes.
pub struct Linked {
    /// It has typed pointers only if every part has, and they agree on the type of each name.
    pub module: Module,
    /// The position of the part that each global comes from.
    pub homes: SideTable<GlobalId, usize>,
    /// Module flags that differ, where that is allowed.
    pub warnings: Vec<Blame>,
}

type Outcome<T> = Result<T, Blame>;

/// Blames two parts. `error` is given the words for each, in the same order.
fn clash(parts: &[Part], both: [usize; 2], error: impl FnOnce(&str, &str) -> Error) -> Blame {
    let part = both[0].min(both[1]);
    let [first, second] =
        both.map(|each| if each == part { "this file".to_owned() } else { format!("`{}`", parts[each].name) });
    Blame { part, error: error(&first, &second) }
}

/// Joins one part or more. The first that has a triple, or a data layout, gives it to the whole.
pub fn link(mut parts: Vec<Part>) -> Result<Linked, Blame> {
    let layout = layouts::common(&mut parts)?;
    let choice = comdats::choose(&mut parts)?;
    let symbols = Symbols::resolve(&parts)?;
    let (mut module, types) = types::merge(&parts, &symbols);
    module.layout = layout;
    describe_whole(&mut module, &parts);

    let mut imports: Vec<Import> = types.into_iter().map(Import::new).collect();
    let ids = globals::declare(&mut module, &parts, &symbols, &mut imports);
    for (position, (import, part)) in imports.iter_mut().zip(&parts).enumerate() {
        import.tables(&mut module, &part.module).map_err(|error| Blame { part: position, error })?;
    }
    choice.finish(&mut module, &parts, &imports)?;
    let mut homes = SideTable::default();
    for (symbol, &id) in symbols.all.iter().zip(&ids) {
        homes[id] = symbol.winner.part;
        globals::define(&mut module, id, symbol, &parts, &mut imports);
        if symbol.is_appending {
            globals::append(&mut module, id, &symbols, symbol, &choice, &parts, &imports)?;
        }
        globals::move_body(&mut module, id, symbol.winner, &mut parts, &mut imports);
    }
    globals::check_calls(&module, &parts, &symbols, &ids, &imports)?;
    let warnings = flags::merge_named_metadata(&mut module, &parts, &imports)?;
    // Filling in an opaque struct may have closed a cycle, and a cast that kept a call indirect may have gone.
    crate::read::settle(&mut module).map_err(|error| Blame { part: 0, error })?;
    Ok(Linked { module, homes, warnings })
}

/// Fills in what a module says of itself.
fn describe_whole(module: &mut Module, parts: &[Part]) {
    let sources = || parts.iter().map(|part| &part.module);
    module.dialect.llvm_3_7 = module.dialect.typed_pointers && sources().all(|source| source.dialect.llvm_3_7);
    module.dialect.debug_intrinsics = sources().all(|source| source.dialect.debug_intrinsics);
    module.dialect.byte_types = sources().any(|source| source.dialect.byte_types);
    if let Some(source) = sources().find(|source| !source.triple.is_empty()) {
        module.triple = module.strings.intern(&source.strings[source.triple]);
    }
    if let Some(source) = sources().next() {
        module.source_filename = module.strings.intern(&source.strings[source.source_filename]);
    }
    let assembly: Vec<u8> = sources().flat_map(|source| &source.strings[source.module_asm]).copied().collect();
    module.module_asm = module.strings.intern(&assembly);
}
