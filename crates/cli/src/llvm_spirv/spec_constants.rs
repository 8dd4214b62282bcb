//! The values of `--spec-const`, and what `--spec-const-info` prints.

use std::fmt::Write;

use rustc_apfloat::Float;
use rustc_apfloat::ieee::{Double, Half, Single};
use throughline::SpecConstant;

use crate::files::Failure;

#[derive(Clone)]
pub struct Value {
    id: u32,
    width: u32,
    bits: u64,
}

/// `ID:TYPE:VALUE`, any number of times with spaces between.
pub fn parse(text: &str) -> Result<Vec<Value>, String> {
    const EXPECTED: &str = "ID:TYPE:VALUE, with a value that fits i1, i8, i16, i32, i64, f16, f32 or f64";
    text.split_whitespace().map(|item| value(item).ok_or_else(|| format!("`{item}` is not {EXPECTED}"))).collect()
}

fn value(item: &str) -> Option<Value> {
    let (id, rest) = item.split_once(':')?;
    let (ty, text) = rest.split_once(':')?;
    let width: u32 = ty.get(1..)?.parse().ok()?;
    // For a float too, hexadecimal gives the bits.
    let number = match (ty, text.strip_prefix("0x").or(text.strip_prefix("0X"))) {
        ("i1" | "i8" | "i16" | "i32" | "i64" | "f16" | "f32" | "f64", Some(hex)) => {
            u64::from_str_radix(hex, 16).ok()?.into()
        }
        ("i1" | "i8" | "i16" | "i32" | "i64", None) => text.parse::<i128>().ok()?,
        ("f16", None) => float::<Half>(text)?,
        ("f32", None) => float::<Single>(text)?,
        ("f64", None) => float::<Double>(text)?,
        _ => return None,
    };
    let fits = (-(1 << (width - 1))..1 << width).contains(&number);
    fits.then_some(Value { id: id.parse().ok()?, width, bits: (number & ((1 << width) - 1)) as u64 })
}

fn float<F: Float>(text: &str) -> Option<i128> {
    text.parse::<F>().ok().map(|number| number.to_bits().cast_signed())
}

/// As the translator does, this compares sizes and not types: PoCL gives every value as an integer.
pub fn checked<'a>(
    given: impl Iterator<Item = &'a Value>,
    declared: &[SpecConstant],
) -> Result<Vec<(u32, u64)>, Failure> {
    let check = |value: &Value| match declared.iter().find(|constant| constant.id == value.id) {
        Some(constant) if constant.bits.div_ceil(8) != value.width.div_ceil(8) => Err(Failure::new(format_args!(
            "--spec-const gives {} bits for the constant {}, which has {}",
            value.width, value.id, constant.bits
        ))),
        _ => Ok((value.id, value.bits)),
    };
    given.map(check).collect()
}

/// Programs parse this, so its words are the translator's.
pub fn list(constants: &[SpecConstant]) -> String {
    let mut text = format!("Number of scalar specialization constants in the module = {}\n", constants.len());
    for &SpecConstant { id, bits, is_float, .. } in constants {
        let kind = if is_float { 'f' } else { 'i' };
        let _ = writeln!(text, "Spec const id = {id}, size in bytes = {}, type = {kind}{bits}", bits.div_ceil(8));
    }
    text
}
