//! The types of numbers in buffers and values.

use std::fmt;

use rustc_apfloat::ieee::{Double, Half};
use rustc_apfloat::{Float, FloatConvert};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Signed,
    Unsigned,
    Float,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scalar {
    pub class: Class,
    pub bytes: usize,
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{}", self.letter(), 8 * self.bytes)
    }
}

impl Scalar {
    /// Memory of no known type is shown as these.
    pub const WORD: Self = Self { class: Class::Unsigned, bytes: 4 };
    pub const BYTE: Self = Self { class: Class::Unsigned, bytes: 1 };

    /// From the letter of its class, which NumPy shares.
    pub fn new(letter: &str, bytes: usize) -> Option<Self> {
        let classes = [("i", Class::Signed), ("u", Class::Unsigned), ("f", Class::Float)];
        let class = classes.into_iter().find(|class| class.0 == letter)?.1;
        (matches!(bytes, 2 | 4 | 8) || (bytes == 1 && class != Class::Float)).then_some(Self { class, bytes })
    }

    /// From a name such as `f32`.
    pub fn named(name: &str) -> Option<Self> {
        let (letter, bits) = name.split_at_checked(1)?;
        Self::new(letter, bits.parse::<usize>().ok().filter(|bits| bits % 8 == 0)? / 8)
    }

    pub fn letter(self) -> char {
        match self.class {
            Class::Signed => 'i',
            Class::Unsigned => 'u',
            Class::Float => 'f',
        }
    }

    fn append(self, bits: u128, out: &mut Vec<u8>) {
        out.extend(&bits.to_le_bytes()[..self.bytes]);
    }

    fn float_bits(self, number: f64) -> u128 {
        match self.bytes {
            2 => FloatConvert::<Half>::convert(Double::from_bits(number.to_bits().into()), &mut false).value.to_bits(),
            4 => (number as f32).to_bits().into(),
            _ => number.to_bits().into(),
        }
    }

    /// An integer keeps its low bits.
    pub fn push_count(self, count: usize, out: &mut Vec<u8>) {
        self.append(if self.class == Class::Float { self.float_bits(count as f64) } else { count as u128 }, out);
    }

    /// `None` if the text is no number of this type. An integer may have either sign, since LLVM's have none.
    pub fn push(self, text: &str, out: &mut Vec<u8>) -> Option<()> {
        let bits = match (self.class, text.strip_prefix("0x")) {
            (Class::Float, _) if self.bytes == 4 => text.parse::<f32>().ok()?.to_bits().into(),
            (Class::Float, _) => self.float_bits(text.parse().ok()?),
            (_, digits) => {
                let number = digits.map_or_else(|| text.parse(), |digits| i128::from_str_radix(digits, 16)).ok()?;
                let end = 1_i128 << (8 * self.bytes);
                (-end / 2..end).contains(&number).then_some(number as u128)?
            }
        };
        self.append(bits, out);
        Some(())
    }

    /// The text of one number, from exactly its bytes.
    pub fn show(self, bytes: &[u8]) -> String {
        let bits = bytes.iter().rev().fold(0_u64, |high, &byte| high << 8 | u64::from(byte));
        let spare = 64 - 8 * self.bytes;
        let float = match (self.class, self.bytes) {
            (Class::Unsigned, _) => return bits.to_string(),
            (Class::Signed, _) => return ((bits << spare) as i64 >> spare).to_string(),
            (_, 2) => {
                let wide: Double = Half::from_bits(bits.into()).convert(&mut false).value;
                format!("{:?}", f64::from_bits(wide.to_bits() as u64) as f32)
            }
            (_, 4) => format!("{:?}", f32::from_bits(bits as u32)),
            _ => format!("{:?}", f64::from_bits(bits)),
        };
        float.trim_end_matches(".0").to_ascii_lowercase()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn round_trip(name: &str, text: &str) -> Option<String> {
        let scalar = Scalar::named(name)?;
        let mut bytes = Vec::new();
        scalar.push(text, &mut bytes).map(|()| scalar.show(&bytes))
    }

    #[test]
    fn numbers_come_back_in_their_type() {
        for (name, text, shown) in [
            ("i8", "-128", "-128"),
            ("i16", "0xFFFF", "-1"),
            ("u64", "-1", "18446744073709551615"),
            ("f16", "0.1", "0.099975586"),
            ("f32", "100", "100"),
            ("f32", "nan", "nan"),
            ("f64", "-1e300", "-1e300"),
        ] {
            assert_eq!(round_trip(name, text).as_deref(), Some(shown));
        }
    }

    #[test]
    fn what_does_not_fit_is_refused() {
        for (name, text) in [("u8", "256"), ("i8", "-129"), ("i32", "1.5"), ("f8", "1"), ("i12", "1"), ("f32", "")] {
            assert_eq!(round_trip(name, text), None, "{name} {text}");
        }
    }
}
