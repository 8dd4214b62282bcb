//! The types of variables as trees of scalars, and their first values as bytes.

use smallvec::SmallVec;
use throughline_ir::{Constant, Module, Type, TypeKind, Value};

/// The size in bytes of a scalar that memory can hold as it is.
pub(super) fn scalar_size(module: &Module, ty: Type) -> Option<u32> {
    let is_scalar = matches!(ty, Type::I8 | Type::I16 | Type::I32 | Type::I64 | Type::F16 | Type::F32 | Type::F64);
    is_scalar.then(|| module.store_size(ty) as u32)
}

/// How many members there is room for: a vector's padding counts as lanes.
fn room(module: &Module, ty: Type) -> Option<u64> {
    match module.types[ty] {
        TypeKind::Vector { element, .. } => Some(module.size_of(ty) / u64::from(scalar_size(module, element)?)),
        _ => module.types.member_count(ty),
    }
}

/// The one scalar that a type is made of, if it is only arrays and vectors of that.
pub(super) fn only_scalar(module: &Module, mut ty: Type) -> Option<Type> {
    while let TypeKind::Array { element, .. } | TypeKind::Vector { element, .. } = module.types[ty] {
        ty = element;
    }
    scalar_size(module, ty).map(|_| ty)
}

/// The sizes of the rows of an array of arrays, outermost first, and the type that the innermost is an array of.
pub(super) fn rows(module: &Module, mut ty: Type) -> (SmallVec<[u64; 2]>, Type) {
    let mut sizes = SmallVec::new();
    while let TypeKind::Array { element, .. } = module.types[ty] {
        sizes.extend(matches!(module.types[element], TypeKind::Array { .. }).then(|| module.size_of(element)));
        ty = element;
    }
    (sizes, ty)
}

/// The length of the longest array in a type.
pub(super) fn longest_array(module: &Module, ty: Type) -> u64 {
    let mut longest = 0;
    let mut pending = vec![ty];
    let mut seen = rustc_hash::FxHashSet::default();
    while let Some(ty) = pending.pop() {
        longest = longest.max(module.types.member_count(ty).unwrap_or(1));
        pending.extend(module.types.parts(ty).filter(|&part| module.types.is_aggregate(part) && seen.insert(part)));
    }
    longest
}

/// A type with the same members that a shader can declare.
pub(super) fn declarable(module: &mut Module, ty: Type) -> Option<Type> {
    match module.types[ty] {
        TypeKind::Vector { element, .. } => Some(match room(module, ty)? {
            lanes @ 2..=4 => module.types.vector(element, lanes as u32),
            lanes => module.types.array(element, lanes),
        }),
        TypeKind::Array { element, len: len @ 1.. } => {
            declarable(module, element).map(|element| module.types.array(element, len))
        }
        TypeKind::Struct { .. } | TypeKind::Named(_) => {
            let old = SmallVec::<[Type; 8]>::from_slice(module.types.fields(ty).filter(|fields| !fields.is_empty())?);
            let new: SmallVec<[Type; 8]> = old.iter().map(|&field| declarable(module, field)).collect::<Option<_>>()?;
            Some(if new == old { ty } else { module.types.literal_struct(&new, false) })
        }
        _ => scalar_size(module, ty).map(|_| ty),
    }
}

/// Whether the members of `shape`, which is [`declarable`] for `ty`, lie where those of `ty` do.
pub(super) fn lies_alike(module: &Module, shape: Type, ty: Type) -> bool {
    let mut pending = vec![(shape, ty)];
    let mut seen = rustc_hash::FxHashSet::default();
    while let Some((shape, ty)) = pending.pop() {
        let is_struct = module.types.fields(ty).is_some();
        let count = module.types.member_count(ty).filter(|_| shape != ty && seen.insert(ty)).unwrap_or_default();
        for index in 0..if is_struct { count } else { count.min(2) } {
            if module.member_offset(shape, index) != module.member_offset(ty, index) {
                return false;
            }
            pending.extend(module.types.member(shape, index).zip(module.types.member(ty, index)));
        }
    }
    true
}

/// The member of `ty` that holds the byte at `offset`: its index, its type, and the offset within it.
pub(super) fn member_at(module: &Module, ty: Type, offset: u64) -> Option<(u64, Type, u64)> {
    let count = room(module, ty)?;
    let index = match module.types.fields(ty) {
        Some(_) => module.field_at(ty, offset)?,
        None => offset.checked_div(module.member_offset(ty, 1)).filter(|&index| index < count)?,
    };
    Some((index, module.types.member(ty, index)?, offset - module.member_offset(ty, index)))
}

/// The scalar that starts at `offset`.
pub(super) fn scalar_at(module: &Module, mut ty: Type, mut offset: u64) -> Option<Type> {
    while scalar_size(module, ty).is_none() {
        (_, ty, offset) = member_at(module, ty, offset)?;
    }
    (offset == 0).then_some(ty)
}

/// Writes a constant at the start of `bytes`, but for its addresses. `None` if it holds what memory cannot.
pub(in crate::shader) fn write_bytes(module: &Module, value: Value, bytes: &mut [u8]) -> Option<()> {
    let constant = module.constants[value.as_const()?];
    let mut copy =
        |source: &[u8], len: usize| bytes.iter_mut().zip(source).take(len).for_each(|(to, &from)| *to = from);
    match constant.kind {
        Constant::Zero | Constant::Undef | Constant::Poison | Constant::Global(_) | Constant::Expr { .. } => {}
        Constant::Bytes(text) => copy(&module.strings[text], usize::MAX),
        Constant::Aggregate(members) => {
            if module.types.lanes(constant.ty).is_some() {
                only_scalar(module, constant.ty)?;
            }
            for (&member, index) in module.value_lists[members].iter().zip(0..) {
                write_bytes(module, member, bytes.get_mut(module.member_offset(constant.ty, index) as usize..)?)?;
            }
        }
        _ => copy(&module.as_bits(value)?.to_le_bytes(), module.store_size(constant.ty) as usize),
    }
    Some(())
}

/// The constant of type `shape` that `bytes` spell, when they are laid out as the type `layout`.
pub(super) fn read_bytes(module: &mut Module, shape: Type, layout: Type, bytes: &[u8]) -> Value {
    let Some(count) = module.types.member_count(shape) else {
        let bits = bytes.iter().take(8).rev().fold(0, |bits, &byte| bits << 8 | u128::from(byte));
        return module.from_bits(shape, bits);
    };
    let members: Vec<Value> = (0..count)
        .map(|index| {
            let [shape, inner] = [shape, layout].map(|ty| module.types.member(ty, index).unwrap_or(ty));
            let bytes = bytes.get(module.member_offset(layout, index) as usize..).unwrap_or_default();
            read_bytes(module, shape, inner, bytes)
        })
        .collect();
    module.aggregate(shape, &members)
}
