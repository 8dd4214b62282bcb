//! Types, but for structs, unions and classes.

use rustc_hash::FxHashMap;
use spirv::{Capability, StorageClass};
use throughline_ir::metadata::dwarf::{encoding, flag, tag};
use throughline_ir::metadata::{Field, Kind};
use throughline_ir::{Md, Str, limits};

use super::{Debug, Describer, IN_PROGRESS, flags};
use crate::spirv::Id;
use crate::spirv::writer::Words;

#[derive(Default)]
pub(super) struct TypeState {
    depth: usize,
    /// Whether the type being described leads to a stub, and so must not be reused once the whole
    /// struct is there.
    pub leads_to_stub: bool,
    /// What stands for each struct until it has been written.
    pub stubs: FxHashMap<Md, Id>,
    /// The names that structs without one take from their typedefs.
    pub borrowed_names: FxHashMap<Md, Str>,
    /// The end in bits, the index and the node of each member of a struct, sorted.
    pub members_by_end: FxHashMap<Md, Vec<(u64, u32, Md)>>,
    /// The type of a function that states none.
    unknown_function: Option<Id>,
}

/// A node for which there is no description.
const UNDESCRIBED: Id = IN_PROGRESS - 1;

/// The most elements that a list may have and still fit an instruction.
pub(super) const LONGEST_LIST: usize = 30_000;

impl Describer<'_, '_> {
    /// Every recursion passes through here. Past the limit, a thing goes without a description.
    pub(super) fn nested(&mut self, inside: impl FnOnce(&mut Self) -> Option<Id>) -> Option<Id> {
        self.types.depth += 1;
        let id = if self.types.depth <= limits::NESTING { inside(self) } else { None };
        self.types.depth -= 1;
        id
    }

    /// The type in a field of `node`, or `DebugInfoNone`.
    pub(super) fn type_field(&mut self, node: Md, field: Field) -> Id {
        self.ty(self.metadata.get(node, field)).unwrap_or_else(|| self.none())
    }

    /// `None` for `void`, and for a type that SPIR-V cannot describe.
    pub(super) fn ty(&mut self, node: Md) -> Option<Id> {
        let kind = self.metadata.kind(node).filter(|kind| kind.is_type())?;
        let is_class = kind == Kind::CompositeType
            && matches!(self.metadata.uint(node, Field::Tag), tag::CLASS | tag::STRUCTURE | tag::UNION);
        match self.known(node) {
            IN_PROGRESS if is_class => return Some(self.stub(node)),
            0 if is_class => {
                return self.nested(|describer| Some(describer.class(node))).or_else(|| Some(self.stub(node)));
            }
            UNDESCRIBED => return None,
            0 => {}
            // A pointer on a cycle is met again inside its struct. Only a cycle without one is cut here.
            IN_PROGRESS if self.reaches_class(node) => {}
            known => return Some(known).filter(|&known| known != IN_PROGRESS),
        }
        self.remember(node, IN_PROGRESS);
        let outer = std::mem::take(&mut self.types.leads_to_stub);
        let id = self.nested(|describer| describer.new_type(node, kind));
        let is_provisional = self.types.leads_to_stub && kind == Kind::DerivedType;
        self.remember(node, if is_provisional { 0 } else { id.unwrap_or(UNDESCRIBED) });
        self.types.leads_to_stub = outer || is_provisional;
        id
    }

    fn reaches_class(&self, node: Md) -> bool {
        let metadata = self.metadata;
        let mut bases =
            std::iter::successors(Some(node), |&ty| metadata.get(ty, Field::BaseType).some()).take(limits::NESTING);
        bases.any(|ty| matches!(metadata.uint(ty, Field::Tag), tag::CLASS | tag::STRUCTURE | tag::UNION))
    }

    fn new_type(&mut self, node: Md, kind: Kind) -> Option<Id> {
        let base = self.metadata.get(node, Field::BaseType);
        // RenderDoc knows no typedef, qualifier or enum.
        let is_plain = self.emitter.is_shader;
        match (kind, self.metadata.uint(node, Field::Tag)) {
            (Kind::BasicType, _) => self.basic(node),
            (Kind::SubroutineType, _) => Some(self.signature(node)),
            (Kind::CompositeType, tag::ARRAY) => self.array(node),
            (Kind::CompositeType, tag::ENUMERATION) if is_plain => self.ty(base).or_else(|| self.basic(node)),
            (Kind::CompositeType, tag::ENUMERATION) => self.enumeration(node),
            (Kind::DerivedType, tag::POINTER) => Some(self.pointer(node, 0)),
            (Kind::DerivedType, tag::REFERENCE) => Some(self.pointer(node, flags::LVALUE_REFERENCE)),
            (Kind::DerivedType, tag::RVALUE_REFERENCE) => Some(self.pointer(node, flags::RVALUE_REFERENCE)),
            (Kind::DerivedType, tag::TYPEDEF | tag::TEMPLATE_ALIAS) => self.typedef(node),
            (Kind::DerivedType, tag::PTR_TO_MEMBER) if !is_plain => {
                let operands = [self.ty(base)?, self.ty(self.metadata.get(node, Field::ExtraData))?];
                Some(self.add(Debug::TypePtrToMember, &operands))
            }
            (Kind::DerivedType, qualifier @ (tag::CONST | tag::VOLATILE | tag::RESTRICT | tag::ATOMIC))
                if !is_plain =>
            {
                let number = [tag::CONST, tag::VOLATILE, tag::RESTRICT, tag::ATOMIC]
                    .iter()
                    .position(|&each| each == qualifier)?;
                let operands = [self.ty(base)?, self.literal(number as u32)];
                Some(self.add(Debug::TypeQualifier, &operands))
            }
            (_, tag::PTR_TO_MEMBER) => None,
            _ => self.ty(base),
        }
    }

    /// The size of a node in bits, if that fits a word.
    pub(super) fn bits(&self, node: Md) -> Option<u32> {
        u32::try_from(self.metadata.uint(node, Field::Size)).ok()
    }

    fn basic(&mut self, node: Md) -> Option<Id> {
        let number = match self.metadata.uint(node, Field::Encoding) {
            _ if self.metadata.is(node, Kind::CompositeType) => 4,
            encoding::ADDRESS => 1,
            // RenderDoc reads a whole word for a `bool`, and the rest of a byte's word is not 0.
            encoding::BOOLEAN if self.emitter.is_shader && self.bits(node) == Some(8) => 7,
            encoding::BOOLEAN => 2,
            encoding::FLOAT => 3,
            encoding::SIGNED => 4,
            encoding::SIGNED_CHAR => 5,
            encoding::UNSIGNED | encoding::UTF => 6,
            encoding::UNSIGNED_CHAR => 7,
            _ => 0,
        };
        let mut operands = Words::from_slice(&[
            self.string_field(node, Field::Name),
            self.word(self.bits(node)?),
            self.literal(number),
        ]);
        if self.is_non_semantic {
            operands.push(self.word(0));
        }
        Some(self.add(Debug::TypeBasic, &operands))
    }

    /// The basic type behind a type's typedefs and qualifiers. The validator wants just that in places.
    fn basic_behind(&mut self, node: Md) -> Option<Id> {
        let underlying = self.metadata.underlying_type(node);
        if self.metadata.is(underlying, Kind::BasicType) { self.ty(underlying) } else { None }
    }

    fn typedef(&mut self, node: Md) -> Option<Id> {
        let metadata = self.metadata;
        let base = self.metadata.get(node, Field::BaseType);
        if metadata.is(base, Kind::CompositeType) && metadata.string(base, Field::Name).is_empty() {
            self.types.borrowed_names.entry(base).or_insert(metadata.string(node, Field::Name));
        }
        let Some(basic) = self.basic_behind(base).filter(|_| !self.emitter.is_shader) else { return self.ty(base) };
        let name = self.string_field(node, Field::Name);
        let mut operands = self.with_position(&[name, basic], node);
        operands.push(self.parent(node));
        Some(self.add(Debug::Typedef, &operands))
    }

    fn pointer(&mut self, node: Md, kind: u32) -> Id {
        // A literal storage class would need its capability.
        let has_generic = self.is_non_semantic || self.emitter.writer.features.has(Capability::GenericPointer);
        let class = match self.metadata.uint(node, Field::DwarfAddressSpace) {
            1 => StorageClass::CrossWorkgroup,
            2 => StorageClass::UniformConstant,
            3 => StorageClass::Workgroup,
            4 if has_generic => StorageClass::Generic,
            _ => StorageClass::Function,
        };
        let pointee = self.ty(self.metadata.get(node, Field::BaseType)).unwrap_or_else(|| self.unknown_type());
        let operands = [pointee, self.literal(class as u32), self.literal(self.flags(node) | kind)];
        self.add(Debug::TypePointer, &operands)
    }

    /// The length of each dimension of an array, where it is known.
    pub(super) fn lengths(&self, array: Md) -> impl Iterator<Item = Option<u32>> {
        let number = |node: Md, field: Field| {
            let value = self.metadata.get(node, field);
            self.metadata.as_int(value).or_else(|| self.module.as_i64(value.as_value()?).map(i128::from))
        };
        self.metadata.list(array, Field::Elements).iter().map(move |&range| {
            let by_bounds = || {
                Some(
                    number(range, Field::UpperBound)?
                        .saturating_sub(number(range, Field::LowerBound)?)
                        .saturating_add(1),
                )
            };
            u32::try_from(number(range, Field::Count).or_else(by_bounds)?).ok().filter(|&len| len != 0)
        })
    }

    fn array(&mut self, node: Md) -> Option<Id> {
        let base = self.metadata.get(node, Field::BaseType);
        let lengths: Vec<Option<u32>> = self.lengths(node).take(LONGEST_LIST).collect();
        if let [Some(lanes @ 1..=4)] = lengths[..]
            && self.metadata.uint(node, Field::Flags) & flag::VECTOR != 0
            && let Some(element) = self.basic_behind(base)
        {
            let lanes = self.literal(lanes);
            return Some(self.add(Debug::TypeVector, &[element, lanes]));
        }
        // Intel's runtime takes a second count for a lower bound, so each dimension is an array of its own.
        let mut ty = self.ty(base)?;
        for &len in lengths.iter().chain(lengths.is_empty().then_some(&None)).rev() {
            // Only one dialect can say that a length is unknown.
            let len = self.word(len.or(self.is_non_semantic.then_some(0))?);
            ty = self.add(Debug::TypeArray, &[ty, len]);
        }
        Some(ty)
    }

    fn enumeration(&mut self, node: Md) -> Option<Id> {
        let metadata = self.metadata;
        let Some(bits) = self.bits(node).filter(|&bits| bits != 0) else {
            return self.ty(metadata.get(node, Field::BaseType));
        };
        let first = [self.class_name(node), self.type_field(node, Field::BaseType)];
        let mut operands = self.with_position(&first, node);
        operands.extend([self.parent(node), self.word(bits), self.literal(self.flags(node))]);
        for &enumerator in metadata.list(node, Field::Elements).iter().take(LONGEST_LIST) {
            // A value that a word cannot hold is shown as a number.
            let value = metadata.as_int(metadata.get(enumerator, Field::Value));
            let word = value.and_then(|value| {
                u32::try_from(value).ok().or(i32::try_from(value).ok().filter(|_| bits <= 32).map(|value| value as u32))
            });
            if let Some(word) = word {
                operands.extend([self.word(word), self.string_field(enumerator, Field::Name)]);
            }
        }
        Some(self.add(Debug::TypeEnum, &operands))
    }

    /// The type of a function, which it must have even if `node` is null.
    pub(super) fn function_type(&mut self, node: Md) -> Id {
        let stated = if self.metadata.is(node, Kind::SubroutineType) { self.ty(node) } else { None };
        stated.or(self.types.unknown_function).unwrap_or_else(|| {
            let id = self.signature(Md::NULL);
            *self.types.unknown_function.insert(id)
        })
    }

    fn signature(&mut self, node: Md) -> Id {
        let types = self.metadata.list(node, Field::Types);
        let result = types.first().and_then(|&result| self.ty(result)).unwrap_or(self.void);
        let mut operands = Words::from_slice(&[self.literal(self.flags(node)), result]);
        // Null at the end stands for `...`.
        for &param in types.iter().skip(1).take(LONGEST_LIST).filter(|param| !param.is_null()) {
            operands.push(self.ty(param).unwrap_or_else(|| self.unknown_type()));
        }
        self.add(Debug::TypeFunction, &operands)
    }

    /// Vulkan's validation layer takes no `DebugInfoNone` for a parameter or a pointee. This has no size and no encoding.
    fn unknown_type(&mut self) -> Id {
        if !self.is_non_semantic {
            return self.none();
        }
        let operands = [self.string_field(Md::NULL, Field::Name), self.word(0), self.literal(0), self.word(0)];
        self.add(Debug::TypeBasic, &operands)
    }
}
