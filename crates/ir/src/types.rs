//! Interned types. A pointer may or may not know its pointee, so one model serves every LLVM.

use std::ops::Index;

use crate::entity;
use crate::entity::Table;
use crate::intern::{Interner, List, ListPool, Str};

entity!(
    /// An interned type.
    pub Type
);
entity!(
    /// A struct type with an identity of its own, such as `%struct.Pair`.
    pub StructId
);

/// An address space, by its number. What the number means depends on the triple, which this crate does not read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Space(pub u32);

impl Space {
    /// The space of a pointer that names none.
    pub const DEFAULT: Self = Self(0);
}

impl std::fmt::Display for Space {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.0.fmt(f)
    }
}

/// A format of floating-point numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatKind {
    /// IEEE 754's binary16.
    Half,
    /// The upper half of a binary32.
    BFloat,
    /// IEEE 754's binary32.
    Single,
    /// IEEE 754's binary64.
    Double,
    /// The x87's 80 bits, whose leading one is stored.
    X86Extended,
    /// IEEE 754's binary128.
    Quad,
    /// PowerPC's sum of two doubles.
    DoubleDouble,
}

impl FloatKind {
    /// In the order of the declaration.
    pub const ALL: [Self; 7] = {
        use FloatKind::*;
        [Half, BFloat, Single, Double, X86Extended, Quad, DoubleDouble]
    };

    /// The width, without any padding in memory.
    pub fn bits(self) -> u32 {
        [16, 16, 32, 64, 80, 128, 128][self as usize]
    }

    /// The bits of the significand that are stored.
    pub fn fraction_bits(self) -> u32 {
        [10, 7, 23, 52, 64, 112, 52][self as usize]
    }

    /// The type's name in LLVM's text.
    pub fn name(self) -> &'static str {
        ["half", "bfloat", "float", "double", "x86_fp80", "fp128", "ppc_fp128"][self as usize]
    }
}

/// What a [`Type`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TypeKind {
    /// No value.
    Void,
    /// The type of a block.
    Label,
    /// The type of an argument that is metadata.
    Metadata,
    /// A value that may not be stored or merged, so that its definition is always in sight.
    Token,
    /// An integer of this many bits. Operations have a sign, and types do not.
    Int(u32),
    /// A floating-point number.
    Float(FloatKind),
    /// `ptr`, or a typed pointer such as `i32*`.
    Pointer {
        /// The memory that it points into.
        space: Space,
        /// `None` for an opaque pointer.
        pointee: Option<Type>,
    },
    /// `<len x element>`
    Vector {
        /// An integer, a float or a pointer.
        element: Type,
        /// At least 1.
        len: u32,
    },
    /// `<vscale x len x element>`, which is read and printed but which no target has.
    ScalableVector {
        /// An integer, a float or a pointer.
        element: Type,
        /// The least number of lanes.
        len: u32,
    },
    /// `[len x element]`
    Array {
        /// Any type that has a size.
        element: Type,
        /// It may be 0.
        len: u64,
    },
    /// A literal struct. [`Types::fields`] reads both kinds of struct.
    Struct {
        /// In [`Types::lists`].
        fields: List<Type>,
        /// No padding lies between the fields.
        packed: bool,
    },
    /// A struct that differs from every other, even from one with the same fields.
    Named(StructId),
    /// A signature.
    Function {
        /// It may be `void`.
        result: Type,
        /// In [`Types::lists`].
        params: List<Type>,
        /// More arguments may follow those.
        variadic: bool,
    },
    /// `target("name", types…, ints…)`.
    Target {
        /// Such as `spirv.Image`.
        name: Str,
        /// In [`Types::lists`].
        types: List<Type>,
        /// In [`Types::ints`].
        ints: List<u32>,
    },
}

/// The content of a named struct. It is not interned, since it may be filled in later and may point to itself.
#[derive(Clone, Copy, Debug)]
pub struct NamedStruct {
    /// Empty for a numbered struct such as `%0`.
    pub name: Str,
    /// `None` while the struct is opaque.
    pub fields: Option<List<Type>>,
    /// No padding lies between the fields.
    pub packed: bool,
}

const PREDEFINED: [TypeKind; 13] = [
    TypeKind::Void,
    TypeKind::Label,
    TypeKind::Metadata,
    TypeKind::Token,
    TypeKind::Int(1),
    TypeKind::Int(8),
    TypeKind::Int(16),
    TypeKind::Int(32),
    TypeKind::Int(64),
    TypeKind::Float(FloatKind::Half),
    TypeKind::Float(FloatKind::Single),
    TypeKind::Float(FloatKind::Double),
    TypeKind::Pointer { space: Space::DEFAULT, pointee: None },
];

impl Type {
    /// `void`. This and the types below have the same id in every module.
    pub const VOID: Self = Self::new(0);
    /// `label`
    pub const LABEL: Self = Self::new(1);
    /// `metadata`
    pub const METADATA: Self = Self::new(2);
    /// `token`
    pub const TOKEN: Self = Self::new(3);
    /// `i1`
    pub const I1: Self = Self::new(4);
    /// `i8`
    pub const I8: Self = Self::new(5);
    /// `i16`
    pub const I16: Self = Self::new(6);
    /// `i32`
    pub const I32: Self = Self::new(7);
    /// `i64`
    pub const I64: Self = Self::new(8);
    /// `half`
    pub const F16: Self = Self::new(9);
    /// `float`
    pub const F32: Self = Self::new(10);
    /// `double`
    pub const F64: Self = Self::new(11);
    /// The opaque pointer into address space 0.
    pub const PTR: Self = Self::new(12);
}

/// Every type of a module.
#[derive(Clone)]
pub struct Types {
    kinds: Interner<Type, TypeKind>,
    /// The fields of structs, and the parameters of functions and of target types.
    pub lists: ListPool<Type>,
    /// The integer parameters of target types.
    pub ints: ListPool<u32>,
    /// The content of each named struct.
    pub structs: Table<StructId, NamedStruct>,
}

impl Default for Types {
    fn default() -> Self {
        let mut kinds = Interner::default();
        for kind in PREDEFINED {
            kinds.intern(kind);
        }
        Self { kinds, lists: ListPool::default(), ints: ListPool::default(), structs: Table::default() }
    }
}

impl Index<Type> for Types {
    type Output = TypeKind;

    #[inline]
    fn index(&self, ty: Type) -> &TypeKind {
        &self.kinds[ty]
    }
}

/// Making types.
impl Types {
    /// The one id of this type.
    pub fn intern(&mut self, kind: TypeKind) -> Type {
        self.kinds.intern(kind)
    }

    /// The integer type of this width. The usual ones need no lookup.
    pub fn int(&mut self, bits: u32) -> Type {
        match bits {
            1 => Type::I1,
            8 => Type::I8,
            16 => Type::I16,
            32 => Type::I32,
            64 => Type::I64,
            _ => self.intern(TypeKind::Int(bits)),
        }
    }

    /// A pointer in either dialect. [`Module::pointer_to`](crate::Module::pointer_to) picks the module's.
    pub fn pointer(&mut self, space: Space, pointee: Option<Type>) -> Type {
        self.intern(TypeKind::Pointer { space, pointee })
    }

    /// `<len x element>`
    pub fn vector(&mut self, element: Type, len: u32) -> Type {
        self.intern(TypeKind::Vector { element, len })
    }

    /// `[len x element]`
    pub fn array(&mut self, element: Type, len: u64) -> Type {
        self.intern(TypeKind::Array { element, len })
    }

    /// A struct that is the same as every other literal one with these fields.
    pub fn literal_struct(&mut self, fields: &[Type], packed: bool) -> Type {
        let fields = self.lists.intern(fields);
        self.intern(TypeKind::Struct { fields, packed })
    }

    /// A new opaque struct, distinct from every other.
    pub fn named_struct(&mut self, name: Str) -> Type {
        let id = self.structs.push(NamedStruct { name, fields: None, packed: false });
        self.intern(TypeKind::Named(id))
    }

    /// Gives fields to a type that [`Self::named_struct`] made.
    pub fn define_struct(&mut self, ty: Type, fields: &[Type], packed: bool) {
        if let TypeKind::Named(id) = self[ty] {
            self.structs[id].fields = Some(self.lists.intern(fields));
            self.structs[id].packed = packed;
        }
    }

    /// A signature.
    pub fn function(&mut self, result: Type, params: &[Type], variadic: bool) -> Type {
        let params = self.lists.intern(params);
        self.intern(TypeKind::Function { result, params, variadic })
    }

    /// A type that only a target understands, such as an image.
    pub fn target(&mut self, name: Str, types: &[Type], ints: &[u32]) -> Type {
        let types = self.lists.intern(types);
        let ints = self.ints.intern(ints);
        self.intern(TypeKind::Target { name, types, ints })
    }

    /// `scalar`, or a vector of it with as many lanes as `shape` has.
    pub fn shaped_like(&mut self, shape: Type, scalar: Type) -> Type {
        match self[shape] {
            TypeKind::Vector { len, .. } => self.vector(scalar, len),
            TypeKind::ScalableVector { len, .. } => self.intern(TypeKind::ScalableVector { element: scalar, len }),
            _ => scalar,
        }
    }
}

/// Asking about types.
impl Types {
    /// Every type, parts before wholes (named structs aside).
    pub fn iter(&self) -> impl Iterator<Item = (Type, &TypeKind)> {
        self.kinds.iter()
    }

    /// One more than the highest index of a type, for sizing tables.
    pub fn count(&self) -> usize {
        self.kinds.len()
    }

    /// The element of a vector, or the type itself.
    #[inline]
    pub fn scalar(&self, ty: Type) -> Type {
        match self[ty] {
            TypeKind::Vector { element, .. } | TypeKind::ScalableVector { element, .. } => element,
            _ => ty,
        }
    }

    /// The length of a vector.
    #[inline]
    pub fn lanes(&self, ty: Type) -> Option<u32> {
        if let TypeKind::Vector { len, .. } = self[ty] { Some(len) } else { None }
    }

    /// The width of an integer, or of the integers in a vector.
    #[inline]
    pub fn int_bits(&self, ty: Type) -> Option<u32> {
        if let TypeKind::Int(bits) = self[self.scalar(ty)] { Some(bits) } else { None }
    }

    /// The format of a float, or of the floats in a vector.
    #[inline]
    pub fn float_kind(&self, ty: Type) -> Option<FloatKind> {
        if let TypeKind::Float(kind) = self[self.scalar(ty)] { Some(kind) } else { None }
    }

    /// The width of an integer or a float, or of the ones in a vector.
    pub fn scalar_bits(&self, ty: Type) -> Option<u32> {
        self.int_bits(ty).or_else(|| self.float_kind(ty).map(FloatKind::bits))
    }

    /// The address space of a pointer, or of the pointers in a vector.
    #[inline]
    pub fn space(&self, ty: Type) -> Option<Space> {
        if let TypeKind::Pointer { space, .. } = self[self.scalar(ty)] { Some(space) } else { None }
    }

    /// The same, for a type that the verifier has made sure of.
    #[inline]
    #[track_caller]
    pub fn space_of(&self, pointer: Type) -> Space {
        self.space(pointer).expect("the verifier allows only a pointer here")
    }

    /// A vector of pointers is none.
    #[inline]
    pub fn is_pointer(&self, ty: Type) -> bool {
        matches!(self[ty], TypeKind::Pointer { .. })
    }

    /// What a typed pointer points to. `None` for an opaque one, or any other type.
    #[inline]
    pub fn pointee(&self, ty: Type) -> Option<Type> {
        if let TypeKind::Pointer { pointee, .. } = self[ty] { pointee } else { None }
    }

    /// Whether this is a struct or an array.
    pub fn is_aggregate(&self, ty: Type) -> bool {
        matches!(self[ty], TypeKind::Struct { .. } | TypeKind::Named(_) | TypeKind::Array { .. })
    }

    /// The fields of a literal or a named struct. `None` for an opaque struct, or any other type.
    pub fn fields(&self, ty: Type) -> Option<&[Type]> {
        match self[ty] {
            TypeKind::Struct { fields, .. } => Some(&self.lists[fields]),
            TypeKind::Named(id) => self.structs[id].fields.map(|fields| &self.lists[fields]),
            _ => None,
        }
    }

    /// Whether this is a struct of either kind without padding.
    pub fn is_packed(&self, ty: Type) -> bool {
        match self[ty] {
            TypeKind::Struct { packed, .. } => packed,
            TypeKind::Named(id) => self.structs[id].packed,
            _ => false,
        }
    }

    /// The name of a named struct or of a target type, or else the empty string.
    pub fn name(&self, ty: Type) -> Str {
        match self[ty] {
            TypeKind::Named(id) => self.structs[id].name,
            TypeKind::Target { name, .. } => name,
            _ => Str::EMPTY,
        }
    }

    /// The number of members of a struct, an array or a vector.
    pub fn member_count(&self, ty: Type) -> Option<u64> {
        match self[ty] {
            TypeKind::Vector { len, .. } => Some(len.into()),
            TypeKind::Array { len, .. } => Some(len),
            _ => self.fields(ty).map(|fields| fields.len() as u64),
        }
    }

    /// The type of a field, element or lane. Only a struct checks the index.
    pub fn member(&self, ty: Type, index: u64) -> Option<Type> {
        match self[ty] {
            TypeKind::Vector { element, .. }
            | TypeKind::ScalableVector { element, .. }
            | TypeKind::Array { element, .. } => Some(element),
            _ => self.fields(ty)?.get(usize::try_from(index).ok()?).copied(),
        }
    }

    /// The type that the indexes of an `extractvalue` lead to.
    pub fn member_at(&self, ty: Type, path: &[u32]) -> Option<Type> {
        path.iter().try_fold(ty, |ty, &index| {
            let inside = self.is_aggregate(ty) && u64::from(index) < self.member_count(ty)?;
            self.member(ty, index.into()).filter(|_| inside)
        })
    }

    /// The result of a function type, or `void` for any other type.
    pub fn result(&self, signature: Type) -> Type {
        if let TypeKind::Function { result, .. } = self[signature] { result } else { Type::VOID }
    }

    /// The parameters of a function type, or none for any other type.
    pub fn params(&self, signature: Type) -> &[Type] {
        if let TypeKind::Function { params, .. } = self[signature] { &self.lists[params] } else { &[] }
    }

    /// Whether this is a function type that ends in `...`.
    pub fn is_variadic(&self, signature: Type) -> bool {
        matches!(self[signature], TypeKind::Function { variadic: true, .. })
    }

    /// The types that `ty` is directly made of, pointees included.
    pub fn parts(&self, ty: Type) -> impl Iterator<Item = Type> {
        let (first, rest): (Option<Type>, &[Type]) = match self[ty] {
            TypeKind::Pointer { pointee, .. } => (pointee, &[]),
            TypeKind::Vector { element, .. }
            | TypeKind::ScalableVector { element, .. }
            | TypeKind::Array { element, .. } => (Some(element), &[]),
            TypeKind::Function { result, params, .. } => (Some(result), &self.lists[params]),
            TypeKind::Target { types, .. } => (None, &self.lists[types]),
            _ => (None, self.fields(ty).unwrap_or_default()),
        };
        first.into_iter().chain(rest.iter().copied())
    }
}
