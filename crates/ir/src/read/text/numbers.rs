//! The literals of integers and floats, in the notations of every LLVM.

use rustc_apfloat::{Float, ieee};
use smallvec::SmallVec;

use super::Parser;
use crate::{FloatKind, Result, Type, TypeKind, Value, sign_extend};

/// Longer literals would take quadratic time to convert. This is over 30,000 bits.
const LONGEST_LITERAL: usize = 10_000;

/// The bits of an infinity or a NaN in an IEEE format.
fn special(kind: FloatKind, negative: bool, fraction: u128) -> u128 {
    kind.encode(if negative { f64::NEG_INFINITY } else { f64::INFINITY }) | fraction
}

/// Text writes a narrower float as the `double` of the same value. A signalling NaN stays one.
fn from_double_bits(kind: FloatKind, bits: u64) -> u128 {
    let value = f64::from_bits(bits);
    match 52u32.checked_sub(kind.fraction_bits()) {
        Some(dropped) if value.is_nan() => {
            special(kind, value.is_sign_negative(), ((bits & ((1 << 52) - 1)) >> dropped).max(1).into())
        }
        _ => kind.encode(value),
    }
}

fn float_bits(kind: FloatKind, literal: &str) -> Option<u128> {
    let hex = |digits: &str| u128::from_str_radix(digits, 16).ok();
    if let Some(digits) = literal.strip_prefix("f0x") {
        return hex(digits);
    }
    if let Some(digits) = literal.strip_prefix("0x").filter(|digits| !digits.contains(['.', 'p', 'P'])) {
        return match (digits.split_at_checked(1)?, kind) {
            (("H", digits), FloatKind::Half) | (("R", digits), FloatKind::BFloat) => hex(digits),
            (("K", digits), FloatKind::X86Extended) => hex(digits),
            // The low word comes first.
            (("L", digits), FloatKind::Quad) | (("M", digits), FloatKind::DoubleDouble) => {
                Some(hex(digits)?.rotate_left(64))
            }
            _ => Some(from_double_bits(kind, u64::from_str_radix(digits, 16).ok()?)),
        };
    }
    match kind {
        _ if literal.contains('x') => {
            Some(kind.encode(f64::from_bits(literal.parse::<ieee::Double>().ok()?.to_bits() as u64)))
        }
        FloatKind::Single => Some(literal.parse::<f32>().ok()?.to_bits().into()),
        FloatKind::Quad => Some(literal.parse::<ieee::Quad>().ok()?.to_bits()),
        FloatKind::X86Extended => Some(literal.parse::<ieee::X87DoubleExtended>().ok()?.to_bits()),
        _ => Some(kind.encode(literal.parse().ok()?)),
    }
}

/// The words of a decimal number of any size, lowest first, in two's complement.
fn decimal_words(literal: &str) -> Option<SmallVec<[u64; 4]>> {
    let digits = literal.strip_prefix('-').unwrap_or(literal);
    let mut words = SmallVec::<[u64; 4]>::from_elem(0, digits.len() / 19 + 1);
    for digit in digits.chars() {
        let mut carry = u128::from(digit.to_digit(10)?);
        for word in &mut words {
            carry += u128::from(*word) * 10;
            *word = carry as u64;
            carry >>= 64;
        }
    }
    if digits.len() < literal.len() {
        let mut carry = true;
        for word in &mut words {
            (*word, carry) = (!*word).overflowing_add(carry.into());
        }
    }
    (!digits.is_empty()).then_some(words)
}

impl Parser<'_> {
    /// The current token, whose text is `literal`, as a number of type `ty`.
    pub(super) fn number_constant(&mut self, ty: Type, literal: &str) -> Result<Value> {
        if literal.len() > LONGEST_LITERAL {
            return Err(self
                .error(format!("a number may have at most {LONGEST_LITERAL} digits"))
                .of_kind(crate::ErrorKind::Limit));
        }
        let start = self.lexer.start;
        self.advance();
        let value = match self.module.types[ty] {
            TypeKind::Int(bits) => self.integer(ty, bits, literal),
            TypeKind::Float(kind) => self.float(kind, literal)?.map(|bits| self.module.from_bits(ty, bits)),
            _ => None,
        };
        value.ok_or_else(|| {
            self.error_from(start, format!("this is no constant of type `{}`", self.module.display_type(ty)))
        })
    }

    fn integer(&mut self, ty: Type, bits: u32, literal: &str) -> Option<Value> {
        let value = match literal.split_at_checked(3) {
            Some(("u0x", digits)) => u128::from_str_radix(digits, 16).ok()?,
            Some(("s0x", digits)) => {
                let value = u128::from_str_radix(digits, 16).ok()?;
                sign_extend(value, 128 - value.leading_zeros()) as u128
            }
            _ if bits > 128 => {
                let words = decimal_words(literal)?;
                let is_negative = literal.starts_with('-') && words.iter().any(|&word| word != 0);
                return Some(self.module.from_words(ty, &words, if is_negative { u64::MAX } else { 0 }));
            }
            _ if literal.starts_with('-') => literal.parse::<i128>().ok()? as u128,
            _ => literal.parse().ok()?,
        };
        Some(self.module.from_bits(ty, value))
    }

    fn float(&mut self, kind: FloatKind, literal: &str) -> Result<Option<u128>> {
        let negative = literal.starts_with('-');
        let quiet = 1 << (kind.fraction_bits() - 1);
        let fraction = match literal.strip_prefix(['+', '-']) {
            Some("inf") => Some(0),
            Some("qnan") => Some(quiet),
            Some(name @ ("nan" | "snan")) => {
                let payload = self.in_brackets(|parser| parser.verbatim(false))?;
                let payload = self.module.strings.text(payload);
                let payload = payload.strip_prefix("0x").and_then(|digits| u128::from_str_radix(digits, 16).ok());
                payload.map(|payload| payload & (quiet - 1) | if name == "nan" { quiet } else { 0 })
            }
            _ => return Ok(float_bits(kind, literal)),
        };
        Ok(fraction.map(|fraction| special(kind, negative, fraction)))
    }
}
