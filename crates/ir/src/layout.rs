//! The data layout: how large each type is, and where the fields of a struct lie.
//!
//! Sizes saturate rather than overflow, so an absurd type is merely too large for any target.

use std::cell::RefCell;

use crate::entity::SideTable;
use crate::instruction::Align;
use crate::module::Module;
use crate::types::{Space, Type, TypeKind};

#[derive(Clone, Copy)]
struct PointerSpec {
    space: Space,
    bits: u32,
    align: u32,
    index_bits: u32,
}

#[derive(Clone, Copy)]
struct StructLayout {
    size: u64,
    align: u64,
    first_offset: usize,
}

#[derive(Clone, Default)]
struct StructCache {
    layouts: SideTable<Type, Option<StructLayout>>,
    offsets: Vec<u64>,
}

/// A module's `target datalayout`. What it leaves out has the defaults of the LangRef's "Data Layout".
#[derive(Clone)]
pub struct DataLayout {
    text: String,
    /// The most significant byte has the lowest address: `E`.
    pub big_endian: bool,
    /// Where stack slots live: `A`.
    pub alloca_space: Space,
    /// Where functions live: `P`.
    pub program_space: Space,
    /// Where variables that LLVM itself adds live: `G`.
    pub global_space: Space,
    /// Vectors align like their elements: `ve`.
    vectors_like_elements: bool,
    /// Each of these maps a width in bits to an alignment in bytes. Later entries win.
    ints: Vec<(u32, u32)>,
    floats: Vec<(u32, u32)>,
    vectors: Vec<(u32, u32)>,
    pointers: Vec<PointerSpec>,
    structs: RefCell<StructCache>,
}

impl Default for DataLayout {
    fn default() -> Self {
        Self {
            text: String::new(),
            big_endian: false,
            alloca_space: Space::DEFAULT,
            program_space: Space::DEFAULT,
            global_space: Space::DEFAULT,
            vectors_like_elements: false,
            // The LangRef's "Data Layout" aligns an `i64` to only 4 bytes by default.
            ints: vec![(8, 1), (16, 2), (32, 4), (64, 4)],
            floats: Vec::new(),
            vectors: Vec::new(),
            pointers: vec![PointerSpec { space: Space::DEFAULT, bits: 64, align: 8, index_bits: 64 }],
            structs: RefCell::default(),
        }
    }
}

impl DataLayout {
    /// Reads the string of `target datalayout`. The error is the item that makes no sense.
    pub fn parse(text: &str) -> Result<Self, String> {
        let mut layout = Self { text: text.to_owned(), ..Self::default() };
        for item in text.split('-').filter(|item| !item.is_empty()) {
            layout.apply(item).ok_or_else(|| item.to_owned())?;
        }
        Ok(layout)
    }

    fn apply(&mut self, item: &str) -> Option<()> {
        let (letters, numbers) = item.split_at(item.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(item.len()));
        let number = |position: usize| numbers.split(':').nth(position)?.parse::<u32>().ok();
        let align = |position: usize| Some((number(position)? / 8).max(1)).filter(|bytes| bytes.is_power_of_two());
        match letters {
            "E" => self.big_endian = true,
            "ve" => self.vectors_like_elements = true,
            "A" => self.alloca_space = Space(number(0)?),
            "P" => self.program_space = Space(number(0)?),
            "G" => self.global_space = Space(number(0)?),
            "i" => self.ints.push((number(0)?, align(1)?)),
            "f" => self.floats.push((number(0)?, align(1)?)),
            "v" => self.vectors.push((number(0)?, align(1)?)),
            _ if letters.starts_with('p') => {
                let bits = number(1).filter(|bits| (1..=1024).contains(bits))?;
                let index_bits = number(4).unwrap_or(bits).clamp(1, bits);
                let space = number(0).map_or(Space::DEFAULT, Space);
                self.pointers.push(PointerSpec { space, bits, align: align(2).unwrap_or(1), index_bits });
            }
            _ => {}
        }
        Some(())
    }

    /// The string that this was read from.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The same as LLVM 16 to 22 read it. They do not let DXIL align `i8` to four bytes, and `ve` is newer.
    pub(crate) fn modern_text(&self) -> String {
        let items = self.text.split('-').filter(|&item| item != "ve");
        items.map(|item| if item == "i8:32" { "i8:8" } else { item }).collect::<Vec<_>>().join("-")
    }

    fn pointer(&self, space: Space) -> PointerSpec {
        let find = |space: Space| self.pointers.iter().rfind(|spec| spec.space == space);
        *find(space).or(find(Space::DEFAULT)).unwrap_or(&self.pointers[0])
    }

    /// The width of a pointer. A space that the layout does not list is like space 0.
    pub fn pointer_bits(&self, space: Space) -> u32 {
        self.pointer(space).bits
    }

    /// The width in which a `getelementptr` computes.
    pub fn index_bits(&self, space: Space) -> u32 {
        self.pointer(space).index_bits
    }

    /// An odd width aligns like the next wider one that is listed, or else like the widest.
    fn int_align(&self, bits: u32) -> u32 {
        let wider = self.ints.iter().rev().filter(|spec| spec.0 >= bits).min_by_key(|spec| spec.0);
        wider.or(self.ints.iter().max_by_key(|spec| spec.0)).map_or(1, |spec| spec.1)
    }
}

fn listed_or_natural(specs: &[(u32, u32)], bits: u64) -> u64 {
    let listed = specs.iter().rfind(|spec| u64::from(spec.0) == bits);
    listed.map_or(bits.div_ceil(8).next_power_of_two(), |spec| spec.1.into())
}

fn round_up(size: u64, align: u64) -> u64 {
    size.checked_next_multiple_of(align).unwrap_or(u64::MAX)
}

impl Module {
    /// The width of a value of this type. An aggregate's includes its padding.
    pub fn bits_of(&self, ty: Type) -> u64 {
        match self.types[ty] {
            TypeKind::Int(bits) => bits.into(),
            TypeKind::Float(kind) => kind.bits().into(),
            TypeKind::Pointer { space, .. } => self.layout.pointer_bits(space).into(),
            TypeKind::Vector { element, len } | TypeKind::ScalableVector { element, len } => {
                self.bits_of(element).saturating_mul(len.into())
            }
            _ => self.store_size(ty).saturating_mul(8),
        }
    }

    /// The bytes that a store of this type writes.
    pub fn store_size(&self, ty: Type) -> u64 {
        match self.types[ty] {
            TypeKind::Array { element, len } => self.size_of(element).saturating_mul(len),
            TypeKind::Struct { .. } | TypeKind::Named(_) => self.struct_layout(ty).size,
            TypeKind::Target { .. } => {
                self.padding_bytes(ty).unwrap_or(self.layout.pointer_bits(Space::DEFAULT).div_ceil(8)).into()
            }
            TypeKind::Void | TypeKind::Label | TypeKind::Metadata | TypeKind::Token | TypeKind::Function { .. } => 0,
            _ => self.bits_of(ty).div_ceil(8),
        }
    }

    /// The distance in bytes between two elements of this type in an array.
    pub fn size_of(&self, ty: Type) -> u64 {
        let size = self.store_size(ty);
        if self.types.is_aggregate(ty) { size } else { round_up(size, self.align_of(ty)) }
    }

    /// The ABI alignment in bytes.
    pub fn align_of(&self, ty: Type) -> u64 {
        let layout = &self.layout;
        match self.types[ty] {
            TypeKind::Int(bits) => layout.int_align(bits).into(),
            TypeKind::Float(kind) => listed_or_natural(&layout.floats, kind.bits().into()),
            TypeKind::Pointer { space, .. } => layout.pointer(space).align.into(),
            TypeKind::Vector { element, .. } if layout.vectors_like_elements => self.align_of(element),
            TypeKind::Vector { .. } | TypeKind::ScalableVector { .. } => {
                listed_or_natural(&layout.vectors, self.bits_of(ty).min(1 << 40))
            }
            TypeKind::Array { element, .. } => self.align_of(element),
            TypeKind::Struct { .. } | TypeKind::Named(_) => self.struct_layout(ty).align,
            TypeKind::Target { .. } if self.padding_bytes(ty).is_none() => layout.pointer(Space::DEFAULT).align.into(),
            _ => 1,
        }
    }

    /// `align` if it is stated, or else the ABI alignment of `ty`.
    pub fn align_or_natural(&self, align: Align, ty: Type) -> Align {
        if align == Align::UNSTATED { Align::new(self.align_of(ty)) } else { align }
    }

    /// Where a field, element or lane starts, in bytes.
    pub fn member_offset(&self, ty: Type, index: u64) -> u64 {
        match self.types[ty] {
            TypeKind::Array { element, .. } => self.size_of(element).wrapping_mul(index),
            TypeKind::Vector { element, .. } => self.store_size(element).wrapping_mul(index),
            _ => {
                let first = self.struct_layout(ty).first_offset;
                self.layout.structs.borrow().offsets[first + index as usize]
            }
        }
    }

    /// The last field of a struct that starts at or before `offset`.
    pub fn field_at(&self, ty: Type, offset: u64) -> Option<u64> {
        let count = self.types.fields(ty)?.len();
        let first = self.struct_layout(ty).first_offset;
        let passed = self.layout.structs.borrow().offsets[first..][..count].partition_point(|&start| start <= offset);
        (passed as u64).checked_sub(1)
    }

    /// The size of a `dx.Padding` or `spirv.Padding`, which HLSL puts between the fields of a struct.
    pub fn padding_bytes(&self, ty: Type) -> Option<u32> {
        let TypeKind::Target { name, ints, .. } = self.types[ty] else { return None };
        self.types.ints[ints].first().copied().filter(|_| self.strings[name].ends_with(b".Padding"))
    }

    fn struct_layout(&self, ty: Type) -> StructLayout {
        if let Some(layout) = self.layout.structs.borrow().layouts[ty] {
            return layout;
        }
        let mut size = 0;
        let mut align = 1;
        let mut offsets = Vec::new();
        for &field in self.types.fields(ty).unwrap_or_default() {
            let field_align = if self.types.is_packed(ty) { 1 } else { self.align_of(field) };
            size = round_up(size, field_align);
            offsets.push(size);
            size = size.saturating_add(self.size_of(field));
            align = align.max(field_align);
        }
        let mut cache = self.layout.structs.borrow_mut();
        let layout = StructLayout { size: round_up(size, align), align, first_offset: cache.offsets.len() };
        cache.offsets.extend(offsets);
        cache.layouts[ty] = Some(layout);
        layout
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with_layout(text: &str) -> Module {
        let mut module = Module::default();
        module.layout = DataLayout::parse(text).unwrap();
        module
    }

    #[test]
    fn the_layout_decides_the_padding_of_a_struct() {
        for (text, packed, offset, size) in [("", false, 4, 16), ("e-i64:64", false, 8, 24), ("e-i64:64", true, 1, 10)]
        {
            let mut module = with_layout(text);
            let ty = module.types.literal_struct(&[Type::I8, Type::I64, Type::I8], packed);
            assert_eq!((module.member_offset(ty, 1), module.size_of(ty)), (offset, size), "{text}");
            assert_eq!([offset - 1, offset].map(|at| module.field_at(ty, at)), [Some(0), Some(1)]);
        }
    }

    #[test]
    fn three_lanes_take_the_room_of_four_unless_vectors_align_like_elements() {
        for (text, size) in [("e", 16), ("e-ve", 12)] {
            let mut module = with_layout(text);
            let ty = module.types.vector(Type::F32, 3);
            assert_eq!((module.store_size(ty), module.size_of(ty)), (12, size), "{text}");
        }
    }

    #[test]
    fn what_is_not_listed_follows_its_nearest_kin() {
        let mut module = with_layout("e-p:32:32-p7:160:256:256:32-i64:64");
        assert_eq!(module.layout.pointer_bits(Space(1)), 32);
        assert_eq!((module.layout.pointer_bits(Space(7)), module.layout.index_bits(Space(7))), (160, 32));
        let odd = [24, 200].map(|bits| module.types.int(bits));
        assert_eq!(odd.map(|ty| module.align_of(ty)), [4, 8]);
    }

    #[test]
    fn absurd_sizes_saturate_and_absurd_items_are_named() {
        let mut module = Module::default();
        let huge = module.types.array(Type::I64, u64::MAX / 2);
        assert_eq!(module.size_of(huge), u64::MAX);
        assert_eq!(DataLayout::parse("e-i32:24").err().as_deref(), Some("i32:24"));
    }
}
