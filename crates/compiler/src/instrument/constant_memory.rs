//! OpenCL wants the format and the strings of `printf` in constant memory. Other languages keep theirs elsewhere.

use rustc_hash::{FxHashMap, FxHashSet};
use throughline_ir::edit::Editor;
use throughline_ir::{Align, GlobalId, Inst, Module, Type, Value};

use super::strings::{Choice, Literal};
use crate::passes::dce;
use crate::source::builtins::format::{self, Class, Piece};
use crate::source::space;

/// The strings that have been copied to constant memory.
#[derive(Default)]
pub(crate) struct StringCopies {
    by_text: FxHashMap<Vec<u8>, Value>,
    originals: FxHashSet<GlobalId>,
}

impl StringCopies {
    /// Gives a call copies of those of its strings that are constant. It may then no longer have the types of its
    /// callee, so it must be lowered next.
    pub fn pass_to(&mut self, edit: &mut Editor, call: Inst) {
        let arguments = edit.copy_arguments(call);
        let Some(formats) = arguments.first().and_then(|&format| Choice::of(edit, format)) else { return };
        let strings = formats.literals().iter().flat_map(|format| positions_of_strings(&format.text));
        let strings: FxHashSet<usize> = strings.chain([0]).collect();
        for (position, &argument) in arguments.iter().enumerate().filter(|(position, _)| strings.contains(position)) {
            let is_elsewhere = edit.module.types.space(edit.type_of(argument)).is_some_and(|it| it != space::CONSTANT);
            if let Some(choice) = is_elsewhere.then(|| Choice::of(edit, argument)).flatten() {
                let copies: Vec<Value> = choice.literals().iter().map(|it| self.copy_of(edit.module, it)).collect();
                let copy = choice.among(edit, &copies);
                edit.set_operand(call, 1 + position, copy);
            }
        }
        if !self.originals.is_empty() {
            dce::erase_unused(edit, &arguments);
        }
    }

    fn copy_of(&mut self, module: &mut Module, literal: &Literal) -> Value {
        self.originals.insert(literal.variable);
        *self.by_text.entry(literal.text.clone()).or_insert_with(|| {
            let content = module.bytes(&[&literal.text[..], &[0]].concat());
            let ty = module.types.array(Type::I8, literal.text.len() as u64 + 1);
            let name = module.strings.add("printf.string");
            let variable = module.add_constant(name, ty, space::CONSTANT, Some(content), Align::ONE);
            let pointer = module.pointer_to(Type::I8, space::CONSTANT);
            module.constant_at(module[variable].address, 0, pointer)
        })
    }

    /// A variable outside of constant memory would ask more of the device.
    pub fn remove_originals(self, module: &mut Module) {
        if !self.originals.is_empty() {
            dce::remove_if_unused(module, "it is printed from a copy in constant memory", |id| {
                self.originals.contains(&id)
            });
        }
    }
}

/// Which arguments of a call with this format are for `%s`.
fn positions_of_strings(format: &[u8]) -> impl Iterator<Item = usize> {
    let mut position = 0;
    format::pieces(format).filter_map(move |piece| {
        let Piece::Conversion(conversion, _) = piece else { return None };
        position += conversion.stars() + 1;
        (conversion.class == Class::String).then_some(position)
    })
}
