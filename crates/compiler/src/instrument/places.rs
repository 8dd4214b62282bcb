//! What the debug info says of where code is, and of what a global is.

use std::collections::BTreeMap;

use throughline_ir::metadata::{Field, Kind, is_identity, split_fragment};
use throughline_ir::{GlobalId, Md, Module};

use crate::source::files;

/// The text of each file that has code and can be read, by the name that messages give it.
pub(crate) fn sources(module: &Module) -> BTreeMap<String, String> {
    let metadata = &module.metadata;
    let scopes = metadata.nodes().map(Md::from).filter(|&node| metadata.kind(node).is_some_and(Kind::is_local_scope));
    let name_of = |file: Md| module.strings.text(metadata.string(file, Field::Filename)).into_owned();
    let files: BTreeMap<String, Md> =
        scopes.map(|scope| metadata.file_of(scope)).map(|file| (name_of(file), file)).collect();
    files
        .into_iter()
        .filter_map(|(name, file)| Some((name, files::text(module, file, None, &mut Vec::new()).ok()?)))
        .collect()
}

/// A location, and then each call that it was inlined through.
pub(super) fn frames(module: &Module, location: Md) -> impl Iterator<Item = Md> {
    let metadata = &module.metadata;
    std::iter::successors(location.some(), |&inner| metadata.get(inner, Field::InlinedAt).some())
        .take(metadata.node_count())
}

/// The function that a scope is in, or the scope itself outside of any.
pub(super) fn function_of(module: &Module, scope: Md) -> Md {
    let metadata = &module.metadata;
    let is_block = |scope: Md| matches!(metadata.kind(scope), Some(Kind::LexicalBlock | Kind::LexicalBlockFile));
    let scopes =
        std::iter::successors(Some(scope), |&inner| is_block(inner).then(|| metadata.get(inner, Field::Scope)));
    scopes.take(metadata.node_count()).last().unwrap_or(scope)
}

/// The `DIGlobalVariable` that a global is the whole of, or null.
pub(super) fn variable_of_global(module: &Module, id: GlobalId) -> Md {
    let metadata = &module.metadata;
    let node = module.attachment(module[id].attachments, "dbg");
    if metadata.is(node, Kind::GlobalVariable) {
        return node;
    }
    let words = metadata.operations(metadata.get(node, Field::Expr));
    let is_whole = is_identity(words) && split_fragment(words).1.is_none();
    if is_whole { metadata.get(node, Field::Var) } else { Md::NULL }
}
