//! Debug types as PIX can read them.
//!
//! PIX finds a member's register by walking the type and adding up sizes. It takes padding only from `align`,
//! counts nothing for a byte, follows pointers without end, and knows no union, enum or `volatile`. So each
//! variable gets a type with the same layout in which that walk comes out right. What PIX would misread becomes
//! an empty struct of the same size, which it steps over.

use rustc_hash::FxHashMap;

use crate::metadata::dwarf::{encoding, tag};
use crate::metadata::{Field, Kind};
use crate::{Md, Module, limits};

#[derive(Clone, Copy)]
struct View {
    ty: Md,
    /// How far PIX's walk gets, in bits. It stops short of padding at the end.
    walked: u64,
    /// What the offset must be a multiple of, for the alignments inside to have their effect.
    align: u64,
}

/// The size in bits of each register, for a variable that lives in an array of them.
pub(super) type Unit = Option<u64>;

#[derive(Default)]
pub(super) struct Views {
    known: FxHashMap<(Md, Unit), View>,
    depth: usize,
}

/// The alignment that takes a walk from `end` to `offset`.
fn bridge(end: u64, offset: u64) -> Option<u64> {
    offset.checked_sub(end)?.checked_add(1)?.checked_next_power_of_two().filter(|&align| offset.is_multiple_of(align))
}

fn set(module: &mut Module, node: Md, field: Field, number: u64) {
    let number = module.metadata.int(number);
    module.metadata.set(node, field, number);
}

/// The name of a type, or of the nearest typedef that has one.
fn name(module: &Module, ty: Md) -> Md {
    let metadata = &module.metadata;
    let chain = std::iter::successors(ty.some(), |&ty| metadata.get(ty, Field::BaseType).some()).take(limits::NESTING);
    let mut chain = chain.take_while(|&ty| !matches!(metadata.uint(ty, Field::Tag), tag::POINTER | tag::ARRAY));
    chain.find_map(|ty| metadata.get(ty, Field::Name).some()).unwrap_or_default()
}

fn structure(module: &mut Module, name: Md, bits: u64, members: &[Md]) -> Md {
    let elements = module.metadata.tuple(members);
    let node = module.metadata.build(Kind::CompositeType, false, &[(Field::Name, name), (Field::Elements, elements)]);
    set(module, node, Field::Tag, tag::STRUCTURE);
    set(module, node, Field::Size, bits);
    node
}

/// A type of this size with nothing in it.
pub(super) fn opaque(module: &mut Module, ty: Md, bits: u64) -> Md {
    structure(module, name(module, ty), bits, &[])
}

/// The encoding that PIX knows for a scalar or an enum.
pub(super) fn scalar_encoding(module: &Module, ty: Md) -> Option<u64> {
    let metadata = &module.metadata;
    match metadata.type_encoding(ty) {
        known @ (encoding::BOOLEAN | encoding::FLOAT | encoding::SIGNED | encoding::UNSIGNED) => Some(known),
        encoding::SIGNED_CHAR => Some(encoding::SIGNED),
        encoding::UNSIGNED_CHAR | encoding::UTF => Some(encoding::UNSIGNED),
        _ => (metadata.uint(metadata.underlying_type(ty), Field::Tag) == tag::ENUMERATION).then_some(encoding::SIGNED),
    }
}

pub(super) fn scalar(module: &mut Module, ty: Md, bits: u64, encoding: u64) -> Md {
    module.basic_debug_type(name(module, ty), bits, encoding)
}

/// Another name for a type. PIX numbers the registers of a declared struct by its members, which is wrong
/// where there is padding, and those of a typedef by their offsets.
pub(super) fn alias(module: &mut Module, ty: Md) -> Md {
    let fields = [(Field::Name, name(module, ty)), (Field::BaseType, ty)];
    let node = module.metadata.build(Kind::DerivedType, false, &fields);
    set(module, node, Field::Tag, tag::TYPEDEF);
    node
}

impl Views {
    pub fn of(&mut self, module: &mut Module, ty: Md, unit: Unit) -> Md {
        self.view(module, ty, unit).ty
    }

    fn view(&mut self, module: &mut Module, ty: Md, unit: Unit) -> View {
        if let Some(&known) = self.known.get(&(ty, unit)) {
            return known;
        }
        let bits = module.metadata.type_bits(ty);
        // This also stands for a faulty type that holds itself.
        let walked = bits.unwrap_or_default();
        let blank = View { ty: opaque(module, ty, walked), walked, align: 1 };
        self.known.insert((ty, unit), blank);
        self.depth += 1;
        let view = bits.filter(|_| self.depth < limits::NESTING).and_then(|bits| self.new_view(module, ty, bits, unit));
        self.depth -= 1;
        self.known.insert((ty, unit), view.unwrap_or(blank));
        view.unwrap_or(blank)
    }

    fn new_view(&mut self, module: &mut Module, ty: Md, bits: u64, unit: Unit) -> Option<View> {
        let plain = module.metadata.underlying_type(ty);
        match module.metadata.uint(plain, Field::Tag) {
            tag::CLASS | tag::STRUCTURE | tag::UNION => self.class(module, ty, bits, unit),
            tag::ARRAY => {
                let base = module.metadata.get(plain, Field::BaseType);
                let stride = module.metadata.type_bits(base)?;
                let count = module.metadata.dimensions(plain)?.into_iter().try_fold(1, u64::checked_mul)?;
                let element = self.view(module, base, unit);
                let step = bridge(element.walked, stride)?;
                let walked = count.checked_sub(1)?.checked_mul(stride)?.checked_add(element.walked)?;
                let align = step.max(element.align);
                (stride.is_multiple_of(align) && walked <= bits).then_some(())?;
                let aligned = module.metadata.duplicate(element.ty, false);
                set(module, aligned, Field::Align, if step == 1 { 0 } else { step });
                let array = module.metadata.duplicate(plain, false);
                module.metadata.set(array, Field::BaseType, aligned);
                set(module, array, Field::Align, 0);
                Some(View { ty: array, walked, align })
            }
            _ => {
                let encoding = scalar_encoding(module, ty)?;
                let fits = matches!(bits, 16 | 32 | 64) && unit.is_none_or(|unit| unit == bits);
                fits.then(|| View { ty: scalar(module, ty, bits, encoding), walked: bits, align: 1 })
            }
        }
    }

    fn class(&mut self, module: &mut Module, ty: Md, bits: u64, unit: Unit) -> Option<View> {
        let plain = module.metadata.underlying_type(ty);
        let mut members = Vec::new();
        let mut first = None;
        let mut walked = 0;
        let mut align = 1;
        for member in module.metadata.placed_members(plain).collect::<Vec<_>>() {
            let metadata = &module.metadata;
            let base = metadata.get(member, Field::BaseType);
            let offset = metadata.uint(member, Field::Offset);
            let is_base = metadata.uint(member, Field::Tag) == tag::INHERITANCE;
            let is_empty = is_base && metadata.placed_members(metadata.underlying_type(base)).next().is_none();
            let Some(size) = metadata.type_bits(member).filter(|_| !is_empty) else { continue };
            let is_whole = metadata.type_bits(base) == Some(size);
            let own_name = if is_base { name(module, base) } else { metadata.get(member, Field::Name) };
            let mut view = self.view(module, base, unit);
            // PIX walks the first member of a union. A scalar of the same size shares its register.
            let is_scalar = module.metadata.is(view.ty, Kind::BasicType);
            let is_repeat = offset == 0 && first.is_some();
            let shares = is_scalar && first == Some((true, size));
            if !is_whole || !offset.is_multiple_of(view.align) || (is_repeat && !shares) {
                view = View { ty: opaque(module, base, size), walked: size, align: 1 };
            }
            first = first.or(Some((is_scalar && is_whole, size)));
            let fields = [(Field::Name, own_name), (Field::BaseType, view.ty)];
            let node = module.metadata.build(Kind::DerivedType, false, &fields);
            for (field, number) in [(Field::Tag, tag::MEMBER), (Field::Offset, offset), (Field::Size, size)] {
                set(module, node, field, number);
            }
            if !is_repeat {
                let step = bridge(walked, offset)?;
                set(module, node, Field::Align, if step == 1 { 0 } else { step });
                align = align.max(step).max(view.align);
                walked = offset.checked_add(view.walked).filter(|&end| end <= bits)?;
            }
            members.push(node);
        }
        first?;
        Some(View { ty: structure(module, name(module, ty), bits, &members), walked, align })
    }
}
