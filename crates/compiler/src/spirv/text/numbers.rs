//! Numbers as the SPIR-V assembler reads them back, bit for bit.

use throughline_ir::{FloatKind, sign_extend};

#[derive(Clone, Copy)]
pub(super) enum NumberType {
    Int { bits: u32, is_signed: bool },
    Float(FloatKind),
}

impl NumberType {
    /// From the operands of an `OpTypeFloat`.
    pub fn float(bits: u32, encoding: &[u32]) -> Self {
        Self::Float(match bits {
            16 if encoding.is_empty() => FloatKind::Half,
            16 => FloatKind::BFloat,
            32 => FloatKind::Single,
            _ => FloatKind::Double,
        })
    }

    pub fn words(self) -> usize {
        let (Self::Int { bits: 64, .. } | Self::Float(FloatKind::Double)) = self else { return 1 };
        2
    }

    pub fn format(self, words: &[u32]) -> String {
        let value = words.iter().rev().fold(0u64, |value, &word| value << 32 | u64::from(word));
        match self {
            Self::Int { bits, is_signed: true } => sign_extend(value.into(), bits).to_string(),
            Self::Int { .. } => value.to_string(),
            Self::Float(FloatKind::Single) if is_decimal(f32::from_bits(value as u32).classify()) => {
                decimal(f32::from_bits(value as u32).into(), 9)
            }
            Self::Float(FloatKind::Double) if is_decimal(f64::from_bits(value).classify()) => {
                decimal(f64::from_bits(value), 17)
            }
            Self::Float(kind) => hexadecimal(value, kind),
        }
    }
}

fn is_decimal(class: std::num::FpCategory) -> bool {
    matches!(class, std::num::FpCategory::Normal | std::num::FpCategory::Zero)
}

/// C's `%.*g`.
fn decimal(value: f64, digits: i32) -> String {
    let trim = |text: &str| {
        if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.').to_owned() } else { text.to_owned() }
    };
    let scientific = format!("{value:.*e}", digits as usize - 1);
    let (significand, exponent) = scientific.split_once('e').unwrap_or_default();
    match exponent.parse::<i32>().expect("a finite number is printed with its exponent") {
        exponent if (-4..digits).contains(&exponent) => trim(&format!("{value:.*}", (digits - 1 - exponent) as usize)),
        exponent => format!("{}e{exponent:+03}", trim(significand)),
    }
}

/// `0x1.8p+1`. Infinities and NaNs have the exponent past the largest.
fn hexadecimal(value: u64, kind: FloatKind) -> String {
    let fraction_bits = kind.fraction_bits();
    let exponent_bits = kind.bits() - 1 - kind.fraction_bits();
    let sign = if value >> (kind.bits() - 1) & 1 != 0 { "-" } else { "" };
    let mut fraction = value & ((1 << fraction_bits) - 1);
    let field = (value >> fraction_bits & ((1 << exponent_bits) - 1)) as i32;
    if field == 0 && fraction == 0 {
        return format!("{sign}0x0p+0");
    }
    let mut exponent = field - ((1 << (exponent_bits - 1)) - 1);
    if field == 0 {
        let shift = fraction_bits - fraction.ilog2();
        fraction = fraction << shift & ((1 << fraction_bits) - 1);
        exponent = exponent + 1 - shift as i32;
    }
    let digits = fraction_bits.div_ceil(4);
    let fraction = format!(".{:01$x}", fraction << (4 * digits - fraction_bits), digits as usize);
    format!("{sign}0x1{}p{exponent:+}", fraction.trim_end_matches('0').trim_end_matches('.'))
}
