//! Blocks of constants. A constant may use later ones, so those with operands wait for the block's end.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::instructions::{binary_op, comparison, gep_flags};
use super::stream::{BlockStart, Operands, Stream};
use super::{Reader, attributes, damaged, lookup};
use crate::bitcode::{constant, decode_signed};
use crate::entity::Run;
use crate::read::bytes;
use crate::{
    AsmFlags, CastOp, Constant, Error, Flags, FloatKind, Op, Result, Type, TypeKind, Value, limits, sign_extend,
};

/// Constants share their parts, so a small file can hold one that is too large to walk.
const EXPANDED_SIZE_LIMIT: u64 = 1 << 26;

#[derive(Clone, Copy)]
struct Waiting {
    id: usize,
    ty: Type,
    code: u32,
    record: Run,
}

#[derive(Default)]
pub(super) struct Scratch {
    /// In the order of their ids.
    waiting: Vec<Waiting>,
    records: Vec<u64>,
    /// The depth and the expanded size of each constant that has operands.
    extents: FxHashMap<Value, (usize, u64)>,
}

/// A signed integer that is `bits` wide, from its words, cut to 128 bits.
pub(super) fn wide_integer(words: &[u64], bits: u64) -> i128 {
    let word = |position: usize| u128::from(words.get(position).map_or(0, |&word| decode_signed(word) as u64));
    sign_extend(word(1) << 64 | word(0), bits.min(128) as u32)
}

fn too_deep() -> Error {
    Error::limit(format!("a constant contains itself, or is nested more than {} deep", limits::NESTING))
}

impl Reader<'_> {
    pub(super) fn constant_block(&mut self, stream: &mut Stream, block: BlockStart) -> Result<()> {
        let mut waiting = std::mem::take(&mut self.constants.waiting);
        let mut records = std::mem::take(&mut self.constants.records);
        let mut ty = Type::I32;
        stream.enter(block);
        while let Some(code) = stream.next_record()? {
            let mut record = Operands(stream.operands());
            if code == constant::SET_TYPE {
                ty = self.ty(record.next()?)?;
                if matches!(
                    self.module.types[ty],
                    TypeKind::Void | TypeKind::Label | TypeKind::Metadata | TypeKind::Function { .. }
                ) {
                    return Err(damaged("a constant has a type that has no values"));
                }
                continue;
            }
            let value = self.plain_constant(code, ty, record)?.unwrap_or_else(|| {
                waiting.push(Waiting { id: self.values.len(), ty, code, record: Run::append(&mut records, record.0) });
                Value::VACANT
            });
            self.values.push(value);
            self.module.check_constant_sizes()?;
        }
        for entry in &waiting {
            self.resolve_constant(entry.id as u64, &waiting, &records, 0)?;
        }
        waiting.clear();
        records.clear();
        self.constants.waiting = waiting;
        self.constants.records = records;
        Ok(())
    }

    /// A constant that has no other constants as operands, or `None` for any other.
    fn plain_constant(&mut self, code: u32, ty: Type, mut record: Operands) -> Result<Option<Value>> {
        let module = &mut self.module;
        let shape = module.types[ty];
        let element = module.types.member(ty, 0).unwrap_or(ty);
        let mismatch = || Err(damaged("a constant does not fit its type"));
        Ok(Some(match code {
            constant::NULL => module.zero(ty),
            constant::UNDEF => module.undef(ty),
            constant::POISON => module.poison(ty),
            constant::INTEGER | constant::WIDE_INTEGER | constant::BYTE | constant::WIDE_BYTE | constant::FLOAT => {
                let scalar = if module.types.lanes(ty).is_some() { element } else { ty };
                let lane = match (code, module.types[scalar]) {
                    (constant::INTEGER | constant::BYTE, TypeKind::Int(..=128)) => {
                        module.int(scalar, decode_signed(record.next()?))
                    }
                    (constant::WIDE_INTEGER | constant::WIDE_BYTE, TypeKind::Int(65..)) => {
                        let words: SmallVec<[u64; 2]> =
                            record.0.iter().map(|&word| decode_signed(word) as u64).collect();
                        module.from_words(scalar, &words, 0)
                    }
                    (constant::FLOAT, TypeKind::Float(kind)) => {
                        let first = u128::from(record.next()?);
                        let second = u128::from(record.or_zero());
                        let is_x86 = kind == FloatKind::X86Extended;
                        module.from_bits(
                            scalar,
                            if is_x86 { first << 16 | second & 0xFFFF } else { second << 64 | first },
                        )
                    }
                    (_, TypeKind::ScalableVector { .. }) => {
                        return Err(Error::unsupported("a splat of a scalable vector is not supported"));
                    }
                    _ => return mismatch(),
                };
                module.splat(ty, lane)
            }
            constant::STRING | constant::C_STRING | constant::DATA => {
                let terminator = (code == constant::C_STRING).then_some(0);
                let numbers = record.0.iter().copied().chain(terminator);
                let len = record.0.len() as u64 + u64::from(terminator.is_some());
                if module.types.member_count(ty) != Some(len) || module.types.fields(ty).is_some() {
                    return mismatch();
                }
                match (shape, module.types[element]) {
                    (TypeKind::Array { .. }, TypeKind::Int(8)) => {
                        module.bytes(&numbers.map(|byte| byte as u8).collect::<SmallVec<[u8; 64]>>())
                    }
                    (_, TypeKind::Int(..=64) | TypeKind::Float(_)) => {
                        let members: SmallVec<[Value; 16]> =
                            numbers.map(|bits| module.from_bits(element, bits.into())).collect();
                        module.aggregate(ty, &members)
                    }
                    _ => return mismatch(),
                }
            }
            constant::ASM | constant::ASM_1 | constant::ASM_2 | constant::ASM_3 => {
                // The signature, which the call gives too.
                record.take((code == constant::ASM).into())?;
                let flags = AsmFlags::from_bits_truncate(record.next()? as u8);
                let mut string = || record.next().and_then(|len| record.take(len)).map(|text| self.string(text));
                let text = string()?;
                let constraints = string()?;
                self.module.intern_constant(ty, Constant::InlineAsm { text, constraints, flags })
            }
            _ => return Ok(None),
        }))
    }

    fn resolve_constant(&mut self, id: u64, waiting: &[Waiting], records: &[u64], depth: usize) -> Result<Value> {
        let known = lookup(&self.values, id, "constant")?;
        let Some(entry) =
            waiting.binary_search_by_key(&id, |entry| entry.id as u64).ok().filter(|_| known == Value::VACANT)
        else {
            return if known.is_const() { Ok(known) } else { Err(damaged("a constant uses a local value")) };
        };
        if depth > limits::NESTING {
            return Err(too_deep());
        }
        let Waiting { ty, code, record, .. } = waiting[entry];
        let record = &records[record.range()];
        let ids = if code == constant::AGGREGATE { record } else { &operand_ids(code, record)? };
        let mut operands = Vec::with_capacity(ids.len());
        for &operand in ids {
            operands.push(self.resolve_constant(operand, waiting, records, depth + 1)?);
        }
        let value = self.compound_constant(code, ty, record, &operands)?;
        self.values[id as usize] = value;
        Ok(value)
    }

    fn compound_constant(&mut self, code: u32, ty: Type, record: &[u64], operands: &[Value]) -> Result<Value> {
        let extents = operands.iter().map(|operand| self.constants.extents.get(operand).copied().unwrap_or((0, 1)));
        let extent = extents.fold((1, 1), |(depth, size), part| (depth.max(part.0 + 1), size + part.1));
        if extent.0 > limits::NESTING {
            return Err(too_deep());
        }
        if extent.1 > EXPANDED_SIZE_LIMIT {
            return Err(Error::limit(format!("a constant has more than {EXPANDED_SIZE_LIMIT} parts")));
        }
        let value = if code != constant::AGGREGATE {
            let (op, flags) = self.constant_operation(code, ty, record, operands)?;
            self.module.constant_expr(ty, op, flags, operands)
        } else if self.module.types.member_count(ty) == Some(operands.len() as u64) {
            self.module.aggregate(ty, operands)
        } else {
            return Err(damaged("a constant does not fit its type"));
        };
        self.constants.extents.insert(value, extent);
        Ok(value)
    }

    /// [`operand_ids`] has checked the length of the record.
    fn constant_operation(&self, code: u32, ty: Type, record: &[u64], operands: &[Value]) -> Result<(Op, Flags)> {
        let first = operands.first().and_then(|first| first.as_const());
        let first = self.module.constants[first.ok_or_else(|| damaged("a record is too short"))?].ty;
        let types = &self.module.types;
        let op = match code {
            constant::BINARY => return binary_op(record[0], types.float_kind(first).is_some(), record.get(3).copied()),
            constant::COMPARE => return comparison(record[3], 0),
            constant::UNARY => Op::FNeg,
            constant::CAST => Op::Cast(bytes::cast(&self.module, lookup(CastOp::ALL, record[0], "cast")?, first, ty)),
            constant::SELECT => Op::Select,
            constant::EXTRACT_ELEMENT => Op::ExtractElement,
            constant::INSERT_ELEMENT => Op::InsertElement,
            constant::SHUFFLE | constant::RESIZING_SHUFFLE => Op::ShuffleVector,
            _ => {
                let flags = match code {
                    constant::OLD_GEP => 0,
                    constant::INBOUNDS_GEP => 1,
                    constant::GEP_WITH_RANGE_INDEX => record[1] & 1,
                    _ => record[1],
                };
                let source = match types.pointee(types.scalar(first)) {
                    Some(pointee) => pointee,
                    None => self.ty(record[0])?,
                };
                return Ok((Op::Gep(source), gep_flags(flags)));
            }
        };
        Ok((op, Flags::empty()))
    }
}

/// The ids of the operands in the record of a constant expression.
fn operand_ids(code: u32, record: &[u64]) -> Result<Vec<u64>> {
    let of_pairs = |pairs: &[u64]| pairs.chunks_exact(2).map(|pair| pair[1]).collect();
    Ok(match (code, record) {
        (constant::UNARY, &[_, a, ..]) | (constant::CAST, &[_, _, a, ..]) => vec![a],
        (constant::BINARY, &[_, a, b, ..])
        | (constant::COMPARE, &[_, a, b, _, ..])
        | (constant::EXTRACT_ELEMENT, &[_, a, _, b] | &[_, a, b]) => vec![a, b],
        (constant::SELECT | constant::SHUFFLE | constant::INSERT_ELEMENT, &[a, b, c])
        | (constant::INSERT_ELEMENT, &[a, b, _, c])
        | (constant::RESIZING_SHUFFLE, &[_, a, b, c]) => vec![a, b, c],
        (constant::OLD_GEP | constant::INBOUNDS_GEP, _) => of_pairs(&record[record.len() % 2..]),
        (constant::GEP | constant::GEP_WITH_RANGE_INDEX, [_, _, pairs @ ..]) => of_pairs(pairs),
        (constant::GEP_WITH_RANGE, [_, _, bits, rest @ ..]) => {
            let mut rest = Operands(rest);
            attributes::range(&mut rest, *bits)?;
            of_pairs(rest.0)
        }
        (constant::BLOCK_ADDRESS, _) => return Err(Error::unsupported("`blockaddress` is not supported")),
        (..=constant::UNARY | constant::GEP | constant::GEP_WITH_RANGE, _) => {
            return Err(damaged("a constant's record is malformed"));
        }
        _ => {
            return Err(Error::unsupported(format!(
                "the kind of constant with the bitcode number {code} is not supported"
            )));
        }
    })
}
