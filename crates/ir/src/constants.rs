//! Interned constants.

use rustc_apfloat::{Float, FloatConvert, ieee};
use smallvec::SmallVec;

use crate::error::{Error, Result};
use crate::global::GlobalId;
use crate::instruction::{Flags, Op};
use crate::intern::{List, Str};
use crate::limits::SPELLED_OUT_PARTS;
use crate::metadata::Md;
use crate::module::Module;
use crate::types::{FloatKind, Type, TypeKind};
use crate::value::{Const, Value};

bitflags::bitflags! {
    /// The words after `asm`, with the bits that bitcode gives them.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct AsmFlags: u8 {
        /// It does more than its constraints say, so it must stay.
        const SIDE_EFFECT = 1;
        /// It needs an aligned stack.
        const ALIGN_STACK = 2;
        /// The text is in Intel's syntax.
        const INTEL_DIALECT = 4;
        /// It may throw.
        const UNWIND = 8;
    }
}

/// The value of a constant. Constants are interned, so equal ids mean equal values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Constant {
    /// An integer of up to 64 bits, zero-extended.
    Int(u64),
    /// The bits of a float of up to 64 bits.
    Float(u64),
    /// The bits of a wider integer or float: a word for each 64 bits of the type, lowest first.
    Wide(List<u64>),
    /// `null`, `none` or `zeroinitializer`. Never a number: those are zero as above.
    Zero,
    /// Any bits, which may differ at each use.
    Undef,
    /// A value that makes whatever depends on it poison too.
    Poison,
    /// The members of a struct, an array or a vector.
    Aggregate(List<Value>),
    /// An array of `i8`.
    Bytes(Str),
    /// The address of a global.
    Global(GlobalId),
    /// An operation on constants that the input left unevaluated, mostly because it needs an address.
    Expr {
        /// As for an instruction.
        op: Op,
        /// Such as `inbounds`.
        flags: Flags,
        /// All of them constants.
        operands: List<Value>,
    },
    /// The callee of a call of `asm`.
    InlineAsm {
        /// The template, in which `$N` stands for an operand.
        text: Str,
        /// What each operand may be, between commas.
        constraints: Str,
        /// The words after `asm`.
        flags: AsmFlags,
    },
    /// Metadata as the argument of a call.
    Metadata(Md),
}

/// What interning compares: the same bits with another type are another constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ConstData {
    /// Its type.
    pub ty: Type,
    /// Its value.
    pub kind: Constant,
}

/// The lowest `bits` bits of `value`.
pub fn truncate(value: u128, bits: u32) -> u128 {
    if bits >= 128 { value } else { value & ((1 << bits) - 1) }
}

/// Reads the lowest `bits` bits of `value` as a signed number.
pub fn sign_extend(value: u128, bits: u32) -> i128 {
    let unused = 128 - bits.clamp(1, 128);
    (value << unused) as i128 >> unused
}

fn convert<S: FloatConvert<T>, T: Float>(bits: u128) -> u128 {
    S::from_bits(bits).convert(&mut false).value.to_bits()
}

impl FloatKind {
    /// The bits of the float of this kind that is nearest to `value`.
    pub fn encode(self, value: f64) -> u128 {
        let bits = value.to_bits().into();
        match self {
            Self::Half => convert::<ieee::Double, ieee::Half>(bits),
            Self::BFloat => convert::<ieee::Double, ieee::BFloat>(bits),
            Self::Single => convert::<ieee::Double, ieee::Single>(bits),
            Self::X86Extended => convert::<ieee::Double, ieee::X87DoubleExtended>(bits),
            Self::Quad => convert::<ieee::Double, ieee::Quad>(bits),
            Self::Double | Self::DoubleDouble => bits,
        }
    }

    /// The `f64` nearest to the float of this kind with these bits.
    pub fn decode(self, bits: u128) -> f64 {
        f64::from_bits(match self {
            Self::Half => convert::<ieee::Half, ieee::Double>(bits),
            Self::BFloat => convert::<ieee::BFloat, ieee::Double>(bits),
            Self::Single => convert::<ieee::Single, ieee::Double>(bits),
            Self::X86Extended => convert::<ieee::X87DoubleExtended, ieee::Double>(bits),
            Self::Quad => convert::<ieee::Quad, ieee::Double>(bits),
            Self::Double | Self::DoubleDouble => bits,
        } as u64)
    }
}

/// Making constants. Where a number is asked for, a vector type gives a splat.
impl Module {
    /// Interns exactly this. The methods below choose the one form that each value must have.
    #[inline]
    pub fn intern_constant(&mut self, ty: Type, kind: Constant) -> Value {
        self.constants.intern(ConstData { ty, kind }).into()
    }

    /// The integer or float with these bits, cut to the width of `ty`.
    pub fn from_bits(&mut self, ty: Type, bits: u128) -> Value {
        match self.types[ty] {
            TypeKind::Int(width @ ..=64) => self.intern_constant(ty, Constant::Int(truncate(bits, width) as u64)),
            TypeKind::Float(kind) if kind.bits() <= 64 => {
                self.intern_constant(ty, Constant::Float(truncate(bits, kind.bits()) as u64))
            }
            TypeKind::Vector { element, .. } => {
                let lane = self.from_bits(element, bits);
                self.splat(ty, lane)
            }
            _ => self.from_words(ty, &[bits as u64, (bits >> 64) as u64], 0),
        }
    }

    /// The number wider than 64 bits with these words, lowest first, and `fill` in the rest.
    pub fn from_words(&mut self, ty: Type, words: &[u64], fill: u64) -> Value {
        let width = self.types.scalar_bits(ty).unwrap_or(128);
        let mut words = SmallVec::<[u64; 2]>::from_slice(words);
        words.resize(width.div_ceil(64) as usize, fill);
        self.spelled_out_parts += if width > 1024 { words.len() } else { 0 };
        if let Some(top) = words.last_mut() {
            *top = truncate((*top).into(), (width - 1) % 64 + 1) as u64;
        }
        let words = self.words.intern(&words);
        self.intern_constant(ty, Constant::Wide(words))
    }

    /// An integer of up to 128 bits.
    pub fn int(&mut self, ty: Type, value: impl Into<i128>) -> Value {
        self.from_bits(ty, value.into() as u128)
    }

    /// An `i32` with these bits.
    pub fn i32(&mut self, value: u32) -> Value {
        self.intern_constant(Type::I32, Constant::Int(value.into()))
    }

    /// An `i1`.
    pub fn bool(&mut self, value: bool) -> Value {
        self.intern_constant(Type::I1, Constant::Int(value.into()))
    }

    /// The float of type `ty` that is nearest to `value`.
    pub fn float(&mut self, ty: Type, value: f64) -> Value {
        let kind = self.types.float_kind(ty).expect("the type is a float or a vector of floats");
        self.from_bits(ty, kind.encode(value))
    }

    /// The value of any type whose bits are all zero.
    pub fn zero(&mut self, ty: Type) -> Value {
        match self.types[ty] {
            TypeKind::Int(_) | TypeKind::Float(_) => self.from_bits(ty, 0),
            _ => self.intern_constant(ty, Constant::Zero),
        }
    }

    /// [`Constant::Undef`] of this type.
    pub fn undef(&mut self, ty: Type) -> Value {
        self.intern_constant(ty, Constant::Undef)
    }

    /// [`Constant::Poison`] of this type.
    pub fn poison(&mut self, ty: Type) -> Value {
        self.intern_constant(ty, Constant::Poison)
    }

    /// A struct, array or vector of constants. As in LLVM, one that is all zero, all `undef` or all
    /// `poison` takes the short form, so that text and bitcode give the same constant.
    pub fn aggregate(&mut self, ty: Type, members: &[Value]) -> Value {
        let all = |kind: Constant| members.iter().all(|&member| self.constant(member) == Some(kind));
        let kind = if members.iter().all(|&member| self.is_zero(member)) {
            Constant::Zero
        } else if all(Constant::Poison) {
            Constant::Poison
        } else if all(Constant::Undef) {
            Constant::Undef
        } else {
            Constant::Aggregate(self.value_lists.intern(members))
        };
        self.intern_constant(ty, kind)
    }

    /// The vector of type `ty` with the constant `lane` in every lane, or `lane` if `ty` is no vector.
    pub fn splat(&mut self, ty: Type, lane: Value) -> Value {
        let Some(len) = self.types.lanes(ty) else { return lane };
        self.spelled_out_parts += if len > 16 { len as usize } else { 0 };
        self.aggregate(ty, &SmallVec::<[Value; 16]>::from_elem(lane, len as usize))
    }

    /// For readers: a few bytes of input must not ask for any amount of memory.
    #[inline]
    pub(crate) fn check_constant_sizes(&self) -> Result<()> {
        if self.spelled_out_parts <= SPELLED_OUT_PARTS {
            return Ok(());
        }
        Err(Error::limit(format!(
            "the long vectors and wide integers have more than {SPELLED_OUT_PARTS} lanes and words"
        )))
    }

    /// An array of `i8`, to which no NUL is added.
    pub fn bytes(&mut self, bytes: &[u8]) -> Value {
        let ty = self.types.array(Type::I8, bytes.len() as u64);
        if bytes.iter().all(|&byte| byte == 0) {
            return self.zero(ty);
        }
        let bytes = self.strings.intern(bytes);
        self.intern_constant(ty, Constant::Bytes(bytes))
    }

    /// A constant expression. It is not folded, so that the printer can give it back.
    pub fn constant_expr(&mut self, ty: Type, op: Op, flags: Flags, operands: &[Value]) -> Value {
        let operands = self.value_lists.intern(operands);
        self.intern_constant(ty, Constant::Expr { op, flags, operands })
    }

    /// A field, element or lane of a constant. `None` for an expression, or past the end.
    pub fn constant_member(&mut self, value: Value, index: u64) -> Option<Value> {
        let ConstData { ty, kind } = self.constants[value.as_const()?];
        let member = self.types.member(ty, index)?;
        if index >= self.types.member_count(ty)? {
            return None;
        }
        match kind {
            Constant::Aggregate(members) => self.value_lists[members].get(index as usize).copied(),
            Constant::Bytes(bytes) => Some(self.int(member, *self.strings[bytes].get(index as usize)?)),
            Constant::Zero => Some(self.zero(member)),
            Constant::Undef | Constant::Poison => Some(self.intern_constant(member, kind)),
            _ => None,
        }
    }
}

/// Asking about constants. Each of these takes any value.
impl Module {
    /// What `value` is, if it is a constant.
    #[inline(always)]
    pub fn constant(&self, value: Value) -> Option<Constant> {
        Some(self.constants[value.as_const()?].kind)
    }

    /// The constants that a constant is directly made of.
    pub fn constant_operands(&self, constant: Const) -> &[Value] {
        match self.constants[constant].kind {
            Constant::Aggregate(operands) | Constant::Expr { operands, .. } => &self.value_lists[operands],
            _ => &[],
        }
    }

    /// A scalar integer of up to 64 bits, zero-extended.
    #[inline(always)]
    pub fn as_u64(&self, value: Value) -> Option<u64> {
        if let Constant::Int(bits) = self.constants[value.as_const()?].kind { Some(bits) } else { None }
    }

    /// A scalar integer of up to 64 bits, sign-extended.
    pub fn as_i64(&self, value: Value) -> Option<i64> {
        let width = self.types.int_bits(self.constants[value.as_const()?].ty)?;
        Some(sign_extend(self.as_u64(value)?.into(), width) as i64)
    }

    /// The bits of a scalar integer or float of up to 128 bits.
    pub fn as_bits(&self, value: Value) -> Option<u128> {
        match self.constant(value)? {
            Constant::Int(bits) | Constant::Float(bits) => Some(bits.into()),
            Constant::Wide(words) => match self.words[words] {
                [low, high] => Some(u128::from(high) << 64 | u128::from(low)),
                _ => None,
            },
            _ => None,
        }
    }

    /// The bits of a scalar, or of each lane of a vector whose lanes are all the same.
    pub fn as_splat_bits(&self, value: Value) -> Option<u128> {
        let ConstData { ty, kind } = self.constants[value.as_const()?];
        match kind {
            Constant::Zero => self.types.scalar_bits(ty).map(|_| 0),
            Constant::Aggregate(lanes) if self.types.lanes(ty).is_some() => {
                let (&first, rest) = self.value_lists[lanes].split_first()?;
                self.as_bits(first).filter(|_| rest.iter().all(|&lane| lane == first))
            }
            _ => self.as_bits(value),
        }
    }

    /// Whether every bit is zero.
    pub fn is_zero(&self, value: Value) -> bool {
        match self.constant(value) {
            Some(Constant::Zero | Constant::Int(0) | Constant::Float(0)) => true,
            Some(Constant::Wide(words)) => self.words[words].iter().all(|&word| word == 0),
            _ => false,
        }
    }

    /// Whether this is `undef` or `poison`.
    pub fn is_undefined(&self, value: Value) -> bool {
        matches!(self.constant(value), Some(Constant::Undef | Constant::Poison))
    }

    /// The global whose address this is.
    #[inline]
    pub fn as_global(&self, value: Value) -> Option<GlobalId> {
        if let Constant::Global(global) = self.constant(value)? { Some(global) } else { None }
    }

    /// Which lane the mask of a `shufflevector` picks for lane `index`. `None` if it is undefined.
    pub fn shuffle_lane(&self, mask: Value, index: u32) -> Option<u32> {
        match self.constant(mask)? {
            Constant::Zero => Some(0),
            Constant::Aggregate(lanes) => {
                self.as_u64(*self.value_lists[lanes].get(index as usize)?).map(|lane| lane as u32)
            }
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_float_has_its_own_bits() {
        for (kind, bits) in [
            (FloatKind::Half, 0xBE00),
            (FloatKind::BFloat, 0xBFC0),
            (FloatKind::Single, 0xBFC0_0000),
            (FloatKind::Double, 0xBFF8 << 48),
            (FloatKind::X86Extended, 0xBFFF_C000 << 48),
            (FloatKind::Quad, 0xBFFF_8000 << 96),
        ] {
            assert_eq!((kind.encode(-1.5), kind.decode(bits)), (bits, -1.5), "{kind:?}");
        }
    }

    #[test]
    fn a_half_is_rounded_once_and_to_even() {
        let halfway = 1.0 + 2f64.powi(-11);
        let values = [halfway, halfway + 2f64.powi(-30), 65520.0, 2f64.powi(-24)];
        assert_eq!(values.map(|value| FloatKind::Half.encode(value)), [0x3C00, 0x3C01, 0x7C00, 1]);
    }

    #[test]
    fn equal_values_are_one_constant() {
        let mut module = Module::default();
        assert_eq!(module.int(Type::I8, -1), module.int(Type::I8, 255));
        let vector = module.types.vector(Type::F32, 4);
        assert_eq!(module.float(vector, 0.0), module.zero(vector));
        assert_ne!(module.float(vector, -0.0), module.zero(vector));
    }
}
