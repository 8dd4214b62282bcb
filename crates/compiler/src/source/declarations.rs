//! A kernel's parameters as its source declares them, for a host that takes its arguments from a person.

use serde::Serialize;
use throughline_ir::metadata::dwarf::{encoding, flag, tag};
use throughline_ir::metadata::{Field, Kind};
use throughline_ir::{Md, Module, Type};

use super::{EntryPoint, Parameter, ParameterKind, property};

/// How many types are looked at for one parameter.
const MOST_STEPS: usize = 256;

#[derive(Clone, Serialize)]
pub(crate) struct Declaration {
    name: String,
    /// Such as `f32`, if the value, or what the pointer leads to, has only numbers of one type.
    scalar: Option<String>,
}

impl Declaration {
    /// One for each parameter that the source declares.
    pub fn all(module: &Module, kernel: &EntryPoint) -> Vec<Self> {
        let metadata = &module.metadata;
        let body = module.body(kernel.function).expect("an entry point has a body");
        let subprogram = module.subprogram(kernel.function);
        let mut variables = vec![Md::NULL; kernel.declared_parameters];
        // A front end may split a parameter, and then the positions are not the source's.
        if metadata.list(metadata.get(subprogram, Field::Type), Field::Types).len() == variables.len() + 1 {
            let described = body.records().map(|id| body[id].variable);
            for variable in described.chain(metadata.list(subprogram, Field::RetainedNodes).iter().copied()) {
                let position = (metadata.uint(variable, Field::Arg) as usize).checked_sub(1);
                let is_own = metadata.get(variable, Field::Scope) == subprogram;
                if let Some(slot) = position.filter(|_| is_own).and_then(|position| variables.get_mut(position)) {
                    *slot = variable;
                }
            }
        }
        let declare = |(position, variable): (usize, Md)| {
            let Parameter { name, kind } = Parameter::of(module, kernel.function, body, position);
            let stated = property(module, kernel.function, "kernel_arg_base_type").get(position);
            let scalar = of_debug_type(module, metadata.get(variable, Field::Type))
                .or_else(|| of_opencl_type(&String::from_utf8_lossy(module.md_bytes(*stated?))))
                .or_else(|| if let ParameterKind::Value { ty, .. } = kind { of_value(module, ty) } else { None });
            let described = module.strings.text(metadata.string(variable, Field::Name));
            Self { name: if described.is_empty() { name } else { described.into_owned() }, scalar }
        };
        variables.into_iter().enumerate().map(declare).collect()
    }
}

fn of_debug_type(module: &Module, ty: Md) -> Option<String> {
    let metadata = &module.metadata;
    let ty = metadata.underlying_type(ty);
    let is_pointer = matches!(metadata.uint(ty, Field::Tag), tag::POINTER | tag::REFERENCE);
    let mut pending = vec![if is_pointer { metadata.get(ty, Field::BaseType) } else { ty }];
    let mut found = None;
    for _ in 0..MOST_STEPS {
        let Some(next) = pending.pop() else { return found };
        (metadata.uint(next, Field::Flags) & flag::BIT_FIELD == 0).then_some(())?;
        let ty = metadata.underlying_type(next);
        match metadata.uint(ty, Field::Tag) {
            tag::ARRAY | tag::ENUMERATION => pending.push(metadata.get(ty, Field::BaseType)),
            tag::STRUCTURE | tag::CLASS => {
                let is_stored = |member: &&Md| {
                    metadata.is(**member, Kind::DerivedType)
                        && metadata.uint(**member, Field::Flags) & flag::STATIC_MEMBER == 0
                };
                pending.extend(metadata.list(ty, Field::Elements).iter().filter(is_stored));
            }
            _ => {
                let letter = match metadata.type_encoding(ty) {
                    encoding::FLOAT if !module.strings.text(metadata.string(ty, Field::Name)).contains("bf") => 'f',
                    encoding::SIGNED | encoding::SIGNED_CHAR => 'i',
                    encoding::UNSIGNED | encoding::UNSIGNED_CHAR | encoding::BOOLEAN => 'u',
                    _ => return None,
                };
                let scalar = spell(letter, metadata.type_bits(ty)?)?;
                (*found.get_or_insert_with(|| scalar.clone()) == scalar).then_some(())?;
            }
        }
    }
    None
}

fn spell(letter: char, bits: u64) -> Option<String> {
    (matches!(bits, 16 | 32 | 64) || (bits == 8 && letter != 'f')).then(|| format!("{letter}{bits}"))
}

/// From a name such as `uint4*`, or `uint __attribute__((ext_vector_type(4)))*`.
fn of_opencl_type(name: &str) -> Option<String> {
    let word = name.split([' ', '*']).next()?.trim_end_matches(|c: char| c.is_ascii_digit());
    let integers = [("char", 8), ("short", 16), ("int", 32), ("long", 64)];
    let bits = |names: &[(&str, u64)], word: &str| names.iter().find(|it| it.0 == word).map(|it| it.1);
    let float = bits(&[("half", 16), ("float", 32), ("double", 64)], word).map(|bits| ('f', bits));
    let unsigned = word.strip_prefix('u').and_then(|word| bits(&integers, word)).map(|bits| ('u', bits));
    let (letter, bits) = float.or(unsigned).or(bits(&integers, word).map(|bits| ('i', bits)))?;
    spell(letter, bits)
}

/// LLVM's integers have no sign, so they are called signed.
fn of_value(module: &Module, ty: Type) -> Option<String> {
    match module.types.scalar(ty) {
        Type::I1 => spell('u', 8),
        float @ (Type::F16 | Type::F32 | Type::F64) => spell('f', module.bits_of(float)),
        other => spell('i', module.types.int_bits(other)?.into()),
    }
}
