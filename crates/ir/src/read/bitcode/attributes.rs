//! Attributes. Bitcode packs their arguments into numbers; the module keeps them as text has them.

use smallvec::SmallVec;

use super::stream::{BlockStart, Operands, Stream};
use super::{Reader, damaged};
use crate::bitcode::{attribute, attribute_names};
use crate::{Attribute, AttributeSet, AttributeValue, Result, Str};

/// A list has a slot for each parameter up to the last that has an attribute.
const PARAMETER_LIMIT: u64 = 1 << 16;

impl Reader<'_> {
    pub(super) fn attributes(&mut self, stream: &mut Stream, block: BlockStart) -> Result<()> {
        let names: Vec<&str> = attribute_names().collect();
        stream.enter(block);
        while let Some(code) = stream.next_record()? {
            match code {
                attribute::GROUP => self.attribute_group(Operands(stream.operands()), &names)?,
                attribute::LIST => {
                    let mut sets = SmallVec::<[AttributeSet; 16]>::new();
                    for id in stream.operands() {
                        // LLVM leaves out a group whose attributes it has dropped.
                        let Some(&(slot, set)) = self.attribute_groups.get(id) else { continue };
                        sets.resize(sets.len().max(slot + 1), AttributeSet::EMPTY);
                        sets[slot] = set;
                    }
                    self.attribute_lists.push(self.module.attribute_list(&sets));
                }
                _ => return Err(damaged("an attribute record is of an unknown kind")),
            }
        }
        Ok(())
    }

    fn attribute_group(&mut self, mut record: Operands, names: &[&str]) -> Result<()> {
        let id = record.next()?;
        let slot = match record.next()? {
            0xFFFF_FFFF => 0,
            index @ ..=PARAMETER_LIMIT => index as usize + 1,
            _ => return Err(damaged("an attribute is on a parameter that cannot exist")),
        };
        let mut set = SmallVec::<[Attribute; 16]>::new();
        while let Some(form) = record.optional() {
            if let 3 | 4 = form {
                let name = self.terminated_string(&mut record)?;
                let value = if form == 4 { self.terminated_string(&mut record)? } else { Str::EMPTY };
                set.push(Attribute { name, value: AttributeValue::Quoted(value) });
                continue;
            }
            let number = record.next()?;
            let name = names.get((number as usize).wrapping_sub(1));
            let value = match form {
                0 | 5 => AttributeValue::Flag,
                1 => self.packed_arguments(name.unwrap_or(&""), record.next()?),
                6 => AttributeValue::Type(self.ty(record.next()?)?),
                7 => {
                    let bits = record.next()?;
                    let (low, high) = range(&mut record, bits)?;
                    self.arguments(&format!("i{bits} {low}, {high}"))
                }
                8 => {
                    let count = record.next()?;
                    let bits = record.next()?;
                    let ranges =
                        (0..count).map(|_| range(&mut record, bits).map(|(low, high)| format!("({low}, {high})")));
                    self.arguments(&ranges.collect::<Result<Vec<_>>>()?.join(", "))
                }
                _ => return Err(damaged("an attribute is of an unknown form")),
            };
            set.push(match name {
                Some(name) => Attribute { name: self.module.strings.add(name), value },
                // An attribute of a later LLVM has no name here. This leaves a trace of it to warn of.
                None => Attribute {
                    name: self.module.strings.add(&format!("bitcode-attribute-{number}")),
                    value: AttributeValue::Quoted(Str::EMPTY),
                },
            });
        }
        self.attribute_groups.insert(id, (slot, self.module.attribute_sets.intern(&set)));
        Ok(())
    }

    fn terminated_string(&mut self, record: &mut Operands) -> Result<Str> {
        let len = record.0.iter().take_while(|&&character| character != 0).count();
        let string = self.string(record.take(len as u64)?);
        record.next().map(|_| string)
    }

    fn arguments(&mut self, text: &str) -> AttributeValue {
        AttributeValue::Arguments(self.module.strings.add(text))
    }

    fn packed_arguments(&mut self, name: &str, number: u64) -> AttributeValue {
        let high = number >> 32;
        let low = number as u32;
        let text = match name {
            "uwtable" if number == 1 => "sync".into(),
            "uwtable" => return AttributeValue::Flag,
            "dead_on_return" if number == u64::MAX => return AttributeValue::Flag,
            "allocsize" if low == u32::MAX => return AttributeValue::Int(high),
            "allocsize" | "vscale_range" => format!("{high},{low}"),
            "allockind" => format!("\"{}\"", names_of_bits(number, ALLOCATION_KINDS, ",")),
            "nofpclass" => names_of_bits(number, FLOAT_CLASSES, " "),
            "memory" => memory_effects(number, self.producer),
            "captures" => captures(number >> 4 & 15, number & 15),
            "denormal_fpenv" => denormal_modes(number & 15, number >> 4 & 15),
            _ => return AttributeValue::Int(number),
        };
        self.arguments(&text)
    }
}

/// The ends of a range of integers that are `bits` wide.
pub(super) fn range(record: &mut Operands, bits: u64) -> Result<(i128, i128)> {
    let counts = if bits > 64 { record.next()? } else { 1 << 32 | 1 };
    let mut end = |count: u64| record.take(count).map(|words| super::constants::wide_integer(words, bits));
    Ok((end(counts & 0xFFFF_FFFF)?, end(counts >> 32)?))
}

type BitNames = &'static [(u64, &'static str)];

const ALLOCATION_KINDS: BitNames =
    &[(1, "alloc"), (2, "realloc"), (4, "free"), (8, "uninitialized"), (16, "zeroed"), (32, "aligned")];

#[rustfmt::skip]
const FLOAT_CLASSES: BitNames = &[
    (1023, "all"), (3, "nan"), (1, "snan"), (2, "qnan"), (516, "inf"), (4, "ninf"), (512, "pinf"), (96, "zero"),
    (32, "nzero"), (64, "pzero"), (144, "sub"), (16, "nsub"), (128, "psub"), (264, "norm"), (8, "nnorm"), (256, "pnorm"),
];

const CAPTURED_PARTS: BitNames = &[(3, "address"), (1, "address_is_null"), (12, "provenance"), (4, "read_provenance")];

/// A name for several bits comes before the names of its parts, and stands for them.
fn names_of_bits(mut bits: u64, names: BitNames, separator: &str) -> String {
    let mut found = Vec::new();
    for &(mask, name) in names {
        if bits & mask == mask {
            bits &= !mask;
            found.push(name);
        }
    }
    found.join(separator)
}

fn captures(elsewhere: u64, returned: u64) -> String {
    let parts = |bits| if bits == 0 { "none".into() } else { names_of_bits(bits, CAPTURED_PARTS, ", ") };
    match (elsewhere, returned) {
        _ if elsewhere == returned => parts(elsewhere),
        (0, _) => format!("ret: {}", parts(returned)),
        _ => format!("{}, ret: {}", parts(elsewhere), parts(returned)),
    }
}

/// Two bits for each kind of memory, and in the top byte the version of the list of kinds.
fn memory_effects(bits: u64, producer: Option<u32>) -> String {
    let kinds: &[&str] = match bits >> 56 {
        0 => &["argmem", "inaccessiblemem", ""],
        1 if producer.is_none_or(|major| major < 22) => &["argmem", "inaccessiblemem", "errnomem", ""],
        _ => &["argmem", "inaccessiblemem", "errnomem", "", "target_mem0", "target_mem1"],
    };
    let access = |position: usize| ["none", "read", "write", "readwrite"][(bits >> (2 * position)) as usize & 3];
    let usual = access(kinds.len().min(4) - 1);
    let exceptions = kinds.iter().enumerate().filter(|&(position, _)| access(position) != usual);
    let mut parts: Vec<String> = exceptions.map(|(position, kind)| format!("{kind}: {}", access(position))).collect();
    if usual != "none" || parts.is_empty() {
        parts.insert(0, usual.into());
    }
    parts.join(", ")
}

fn denormal_modes(usual: u64, for_float: u64) -> String {
    let mode = |bits: u64| {
        let name = |bits: u64| ["ieee", "preservesign", "positivezero", "dynamic"][bits as usize & 3];
        if bits & 3 == bits >> 2 { name(bits).into() } else { format!("{}|{}", name(bits), name(bits >> 2)) }
    };
    match usual {
        _ if usual == for_float => mode(usual),
        0 => format!("float: {}", mode(for_float)),
        _ => format!("{}, float: {}", mode(usual), mode(for_float)),
    }
}
