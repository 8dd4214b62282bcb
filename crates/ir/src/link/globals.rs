//! Makes the globals of the whole.

use super::comdats::Choice;
use super::import::Import;
use super::symbols::{Member, Symbol, Symbols};
use super::{Blame, Outcome, Part, clash};
use crate::*;

/// Gives each symbol a global that has only a name and a type, so that constants can refer to it.
pub(super) fn declare(whole: &mut Module, parts: &[Part], symbols: &Symbols, imports: &mut [Import]) -> Vec<GlobalId> {
    let mut ids = Vec::with_capacity(symbols.all.len());
    for symbol in &symbols.all {
        let old = symbol.winner.global(parts);
        let ty = imports[symbol.winner.part].types.get(old.ty);
        let id = whole.add_global(Global::new(old.kind, Str::EMPTY, ty, old.space));
        for member in &symbol.members {
            let address = member.global(parts).address.as_const().expect("an address is a constant");
            imports[member.part].constants[address] = Some(whole[id].address);
        }
        ids.push(id);
    }
    // Local names come last, so that it is they which give way.
    for is_local in [false, true] {
        for (Symbol { winner, .. }, &id) in symbols.all.iter().zip(&ids) {
            let old = winner.global(parts);
            if old.linkage.is_local() == is_local {
                let mut name = imports[winner.part].string(whole, &parts[winner.part].module, old.name);
                // The usual suffix would depend on how many `llvm.dbg.*` are declared, and so on debug info.
                if whole.global_named(name).is_some() {
                    name =
                        whole.strings.intern(&[&whole.strings[name], format!(".{}", winner.part).as_bytes()].concat());
                }
                whole.rename(id, name);
            }
        }
    }
    ids
}

/// Fills in all of a global but its body.
pub(super) fn define(whole: &mut Module, id: GlobalId, symbol: &Symbol, parts: &[Part], imports: &mut [Import]) {
    let source = &parts[symbol.winner.part].module;
    let import = &mut imports[symbol.winner.part];
    let old = symbol.winner.global(parts);
    let [section, partition, comdat, gc] =
        [old.section, old.partition, old.comdat, old.gc].map(|string| import.string(whole, source, string));
    let [initializer, prefix, prologue, personality] = [old.initializer, old.prefix, old.prologue, old.personality]
        .map(|value| value.map(|value| import.value(value)));
    let mut new = Global {
        name: whole[id].name,
        ty: whole[id].ty,
        address: whole[id].address,
        attributes: import.attributes(whole, source, old.attributes, old.ty),
        attachments: import.attachments(whole, source, old.attachments),
        section,
        partition,
        comdat,
        gc,
        initializer,
        prefix,
        prologue,
        personality,
        body: None,
        has_body: false,
        ..*old
    };
    // What the code of any part relies on must go on holding.
    for other in symbol.members.iter().map(|member| member.global(parts)) {
        new.is_constant &= other.is_constant || !old.is_declaration();
        if other.align > new.align && new.is_variable() {
            new.align = whole.align_or_natural(new.align, new.ty).max(other.align);
        }
        if other.unnamed_addr == UnnamedAddr::None || new.unnamed_addr == UnnamedAddr::Global {
            new.unnamed_addr = other.unnamed_addr;
        }
        if other.visibility == Visibility::Hidden || new.visibility == Visibility::Default {
            new.visibility = other.visibility;
        }
    }
    whole[id] = new;
}

/// Takes a function's code out of its part.
pub(super) fn move_body(whole: &mut Module, id: GlobalId, winner: Member, parts: &mut [Part], imports: &mut [Import]) {
    let part = &mut parts[winner.part];
    if let Some(mut body) = part.module[winner.id].body.take() {
        imports[winner.part].body(whole, &part.module, &mut body, part.first_offset);
        whole.set_body(id, body);
    }
}

/// Makes an `appending` variable hold the elements of all its members.
pub(super) fn append(
    whole: &mut Module,
    id: GlobalId,
    symbols: &Symbols,
    symbol: &Symbol,
    choice: &Choice,
    parts: &[Part],
    imports: &[Import],
) -> Outcome<()> {
    let name = whole.name_of(id).into_owned();
    let refuse = |member: Member| {
        clash(parts, [symbol.winner.part, member.part], |first, second| {
            Error::invalid(format!(
                "`{name}` is `appending`, but {first} and {second} have no arrays of one type for it"
            ))
        })
    };
    let TypeKind::Array { element, .. } = whole.types[whole[id].ty] else { return Err(refuse(symbol.winner)) };
    let mut elements = Vec::new();
    for &member in &symbol.members {
        let source = &parts[member.part].module;
        let import = &imports[member.part];
        let old = member.global(parts);
        let TypeKind::Array { element: own, len } = whole.types[import.types.get(old.ty)] else {
            return Err(refuse(member));
        };
        // Which address space `llvm.used` casts its pointers to depends on the version of LLVM.
        let is_cast = whole.types.is_pointer(own)
            && whole.types.space(own) != whole.types.space(element)
            && whole.types.is_pointer(element);
        if own != element && !(is_cast && name.starts_with("llvm.")) {
            return Err(refuse(member));
        }
        if len.saturating_add(elements.len() as u64) > limits::SPELLED_OUT_PARTS as u64 {
            let message = format!("`{name}` has more than {} elements", limits::SPELLED_OUT_PARTS);
            return Err(Blame { part: member.part, error: Error::limit(message) });
        }
        let Some(array) = old.initializer else { continue };
        let is_keyed = matches!(name.as_str(), "llvm.global_ctors" | "llvm.global_dtors");
        for index in 0..len {
            // It runs only if this part's copy of what it sets up has been kept.
            let key = key_of(source, array, index).filter(|_| is_keyed).map(|id| Member { part: member.part, id });
            if key.is_some_and(|key| choice.discarded.contains(&key) || symbols.of(key).winner != key) {
                continue;
            }
            let value = whole.constant_member(import.value(array), index).ok_or_else(|| refuse(member))?;
            let cast = Op::Cast(CastOp::AddrSpaceCast);
            elements.push(if is_cast { whole.constant_expr(element, cast, Flags::empty(), &[value]) } else { value });
        }
    }
    let ty = whole.types.array(element, elements.len() as u64);
    whole.retype(id, ty, whole[id].space);
    whole[id].initializer = Some(whole.aggregate(ty, &elements));
    Ok(())
}

/// The global in the third field of an entry: see the LangRef's "The `llvm.global_ctors` Global Variable".
fn key_of(source: &Module, array: Value, index: u64) -> Option<GlobalId> {
    let part = |whole: Value, index: usize| source.constant_operands(whole.as_const()?).get(index).copied();
    let key = part(part(array, index as usize)?, 2)?;
    let without_casts = std::iter::successors(Some(key), |&inner| part(inner, 0)).last()?;
    source.as_global(without_casts)
}

/// LLVM lets a call have another type than its function, and leaves what happens undefined. No target can do that.
pub(super) fn check_calls(
    whole: &Module,
    parts: &[Part],
    symbols: &Symbols,
    ids: &[GlobalId],
    imports: &[Import],
) -> Outcome<()> {
    for (symbol, &id) in symbols.all.iter().zip(ids) {
        for member in symbol.members.iter().filter(|member| imports[member.part].is_called[member.id]) {
            let called_as = imports[member.part].types.get(member.global(parts).ty);
            if called_as != whole[id].ty {
                let name = whole.name_of(id);
                let [called_as, ty] = [called_as, whole[id].ty].map(|ty| whole.display_type(ty));
                return Err(clash(parts, [member.part, symbol.winner.part], |caller, owner| {
                    Error::invalid(format!("`{name}` is called as `{called_as}` in {caller}, but is `{ty}` in {owner}"))
                }));
            }
        }
    }
    Ok(())
}
