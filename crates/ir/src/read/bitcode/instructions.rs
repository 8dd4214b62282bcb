//! The record of each kind of instruction.

use smallvec::SmallVec;

use super::globals::alignment;
use super::stream::Operands;
use super::types::address_space;
use super::{Reader, damaged, lookup, lookup_optional};
use crate::bitcode::{BINARY_OPS, code, decode_signed};
use crate::read::bytes;
use crate::{
    Access, Align, BinaryOp, Bundle, CallInfo, CastOp, Convention, Error, Flags, FloatPredicate, InstData,
    IntPredicate, List, Op, Ordering, Result, RmwOp, TailKind, Type, TypeKind,
};

/// The flags whose bits are set, where `meanings` starts at the lowest bit.
#[inline]
fn flags_of(bits: u64, meanings: &[Flags]) -> Flags {
    let set = meanings.iter().enumerate().filter(|(position, _)| bits >> position & 1 != 0);
    set.fold(Flags::empty(), |all, (_, &flag)| all | flag)
}

#[inline]
fn math_flags(bits: u64) -> Flags {
    use Flags as F;
    flags_of(bits, &[F::FAST, F::NNAN, F::NINF, F::NSZ, F::ARCP, F::CONTRACT, F::AFN, F::REASSOC])
}

pub(super) fn gep_flags(bits: u64) -> Flags {
    // `inbounds` implies `nusw`, and text leaves that out.
    flags_of(bits & !(bits << 1 & 2), &[Flags::INBOUNDS, Flags::NUSW, Flags::NUW])
}

#[inline]
pub(super) fn binary_op(number: u64, is_float: bool, bits: Option<u64>) -> Result<(Op, Flags)> {
    use BinaryOp::*;
    let (for_ints, for_floats) = lookup(&BINARY_OPS, number, "operation")?;
    let bits = bits.unwrap_or(0);
    let op = for_floats.filter(|_| is_float).unwrap_or(for_ints);
    let flags = match op {
        Add | Sub | Mul | Shl => flags_of(bits, &[Flags::NUW, Flags::NSW]),
        UDiv | SDiv | LShr | AShr => flags_of(bits, &[Flags::EXACT]),
        Or => flags_of(bits, &[Flags::DISJOINT]),
        FAdd | FSub | FMul | FDiv | FRem => math_flags(bits),
        URem | SRem | And | Xor => Flags::empty(),
    };
    Ok((Op::Binary(op), flags))
}

pub(super) fn comparison(predicate: u64, bits: u64) -> Result<(Op, Flags)> {
    Ok(match predicate.checked_sub(32) {
        Some(number) => (Op::ICmp(lookup(IntPredicate::ALL, number, "predicate")?), flags_of(bits, &[Flags::SAMESIGN])),
        None => (Op::FCmp(lookup(FloatPredicate::ALL, predicate, "predicate")?), math_flags(bits)),
    })
}

fn ordering(record: &mut Operands) -> Result<Ordering> {
    lookup(Ordering::ALL, record.next()?, "ordering")
}

#[cold]
fn unsupported(code: u32) -> Error {
    let name = match code {
        code::INVOKE => "invoke",
        code::INDIRECT_BR => "indirectbr",
        code::RESUME => "resume",
        code::LANDING_PAD | code::OLD_LANDING_PAD => "landingpad",
        code::CLEANUP_RET => "cleanupret",
        code::CATCH_RET => "catchret",
        code::CATCH_PAD => "catchpad",
        code::CLEANUP_PAD => "cleanuppad",
        code::CATCH_SWITCH => "catchswitch",
        code::CALL_BR => "callbr",
        _ => return Error::unsupported(format!("the instruction with the bitcode number {code} is not supported")),
    };
    Error::unsupported(format!("`{name}` is not supported"))
}

/// Each of these reads an operand and adds it to those of the instruction.
impl Reader<'_> {
    /// Gives the operand's type.
    #[inline(always)]
    fn operand(&mut self, record: &mut Operands) -> Result<Type> {
        let (value, ty) = self.value_and_type(record)?;
        self.function.body.operands.push(value);
        Ok(ty)
    }

    #[inline]
    fn operand_of_type(&mut self, record: &mut Operands, ty: Type) -> Result<()> {
        let value = self.value(self.absolute_id(record.next()?), ty);
        self.function.body.operands.push(value);
        Ok(())
    }

    fn absolute_operand(&mut self, record: &mut Operands) -> Result<()> {
        self.function.body.operands.push(lookup(&self.values, record.next()?, "value")?);
        Ok(())
    }

    #[inline]
    fn block_operand(&mut self, record: &mut Operands) -> Result<()> {
        let block = self.block(record.next()?)?;
        self.function.body.operands.push(block.into());
        Ok(())
    }
}

impl Reader<'_> {
    #[inline]
    pub(super) fn instruction(&mut self, code: u32, mut record: Operands) -> Result<()> {
        let record = &mut record;
        let mut flags = Flags::empty();
        self.function.first_operand = self.function.body.operands.len();
        let (op, ty) = match code {
            code::CALL => return self.call(record),
            code::BUNDLE => return self.bundle(record),
            code::BINARY | code::COMPARE => {
                let (op, mut ty);
                ty = self.operand(record)?;
                self.operand_of_type(record, ty)?;
                if code == code::BINARY {
                    let is_float = self.module.types.float_kind(ty).is_some();
                    (op, flags) = binary_op(record.next()?, is_float, record.optional())?;
                } else {
                    (op, flags) = comparison(record.next()?, record.or_zero())?;
                    ty = self.module.types.shaped_like(ty, Type::I1);
                }
                (op, ty)
            }
            code::CAST => {
                let from = self.operand(record)?;
                let ty = self.ty(record.next()?)?;
                let op = lookup(CastOp::ALL, record.next()?, "cast")?;
                flags = match (op, record.or_zero()) {
                    (CastOp::ZExt, bits) => flags_of(bits, &[Flags::NNEG]),
                    (CastOp::UiToFp, bits) => flags_of(bits, &[Flags::NNEG]) | math_flags(bits >> 1),
                    (CastOp::Trunc, bits) => flags_of(bits, &[Flags::NUW, Flags::NSW]),
                    (CastOp::FpTrunc | CastOp::FpExt | CastOp::SiToFp, bits) => math_flags(bits),
                    _ => flags,
                };
                (Op::Cast(bytes::cast(&self.module, op, from, ty)), ty)
            }
            code::UNARY => {
                let ty = self.operand(record)?;
                let op = lookup(&[Op::FNeg], record.next()?, "operation")?;
                flags = math_flags(record.or_zero());
                (op, ty)
            }
            code::FREEZE => (Op::Freeze, self.operand(record)?),
            code::SELECT => {
                let ty = self.operand(record)?;
                self.operand_of_type(record, ty)?;
                self.operand(record)?;
                self.function.operands().rotate_right(1);
                flags = math_flags(record.or_zero());
                (Op::Select, ty)
            }
            code::PHI => {
                let ty = self.ty(record.next()?)?;
                while record.0.len() >= 2 {
                    self.operand_of_type(&mut Operands(&[decode_signed(record.next()?) as u64]), ty)?;
                    self.block_operand(record)?;
                }
                flags = math_flags(record.or_zero());
                (Op::Phi, ty)
            }
            code::GEP => {
                flags = gep_flags(record.next()?);
                self.gep(record)?
            }
            code::EXTRACT_ELEMENT | code::INSERT_ELEMENT | code::SHUFFLE => self.vector_instruction(code, record)?,
            code::EXTRACT_VALUE => {
                let whole = self.operand(record)?;
                let path = self.path(record);
                let ty = self.module.types.member_at(whole, &self.module.paths[path]);
                (Op::ExtractValue(path), ty.ok_or_else(|| damaged("the indexes of an `extractvalue` do not fit"))?)
            }
            code::INSERT_VALUE => {
                let whole = self.operand(record)?;
                let _ = self.operand(record)?;
                (Op::InsertValue(self.path(record)), whole)
            }
            code::VA_ARG => {
                let list = self.ty(record.next()?)?;
                self.operand_of_type(record, list)?;
                (Op::VaArg, self.ty(record.next()?)?)
            }
            code::RET | code::BR | code::SWITCH | code::UNREACHABLE => (self.terminator(code, record)?, Type::VOID),
            _ => self.memory_instruction(code, record, &mut flags)?,
        };
        self.append(InstData { flags, ..InstData::new(op, ty) })
    }

    fn path(&mut self, record: &Operands) -> List<u32> {
        let indexes = record.0.iter().map(|&index| index.try_into().unwrap_or(u32::MAX));
        self.module.paths.intern(&indexes.collect::<SmallVec<[u32; 4]>>())
    }

    fn gep(&mut self, record: &mut Operands) -> Result<(Op, Type)> {
        let source = self.ty(record.next()?)?;
        let base = self.operand(record)?;
        let mut types = SmallVec::<[Type; 8]>::new();
        while !record.is_empty() {
            types.push(self.operand(record)?);
        }
        let ty = self.module.gep_type(source, base, self.function.operands()[1..].iter().copied().zip(types));
        Ok((Op::Gep(source), ty.ok_or_else(|| damaged("the operands of a `getelementptr` do not fit"))?))
    }

    fn vector_instruction(&mut self, code: u32, record: &mut Operands) -> Result<(Op, Type)> {
        let vector = self.operand(record)?;
        let element = self.module.types.scalar(vector);
        if code != code::EXTRACT_ELEMENT {
            self.operand_of_type(record, if code == code::SHUFFLE { vector } else { element })?;
        }
        let last = self.operand(record)?;
        Ok(match code {
            code::EXTRACT_ELEMENT => (Op::ExtractElement, element),
            code::INSERT_ELEMENT => (Op::InsertElement, vector),
            _ => (Op::ShuffleVector, self.module.types.shaped_like(last, element)),
        })
    }

    fn terminator(&mut self, code: u32, record: &mut Operands) -> Result<Op> {
        Ok(match (code, record.0.len()) {
            (code::RET, 0) => Op::Ret,
            (code::RET, _) => self.operand(record).map(|_| Op::Ret)?,
            (code::BR, 1) => self.block_operand(record).map(|()| Op::Br)?,
            (code::BR, _) => {
                let mut targets = Operands(record.take(2)?);
                self.operand_of_type(record, Type::I1)?;
                self.block_operand(&mut targets)?;
                self.block_operand(&mut targets)?;
                Op::CondBr
            }
            (code::SWITCH, _) => {
                let ty = self.ty(record.next()?)?;
                self.operand_of_type(record, ty)?;
                self.block_operand(record)?;
                while !record.is_empty() {
                    self.absolute_operand(record)?;
                    self.block_operand(record)?;
                }
                Op::Switch
            }
            _ => Op::Unreachable,
        })
    }

    #[inline(always)]
    fn access(&mut self, record: &mut Operands, align: Align, atomic: bool) -> Result<Access> {
        let mut access = Access { volatile: record.next()? != 0, ..Access::aligned(align) };
        if atomic {
            access.ordering = ordering(record)?;
            access.scope = self.sync_scope(record.next()?)?;
        }
        Ok(access)
    }

    #[inline]
    fn memory_instruction(&mut self, code: u32, record: &mut Operands, flags: &mut Flags) -> Result<(Op, Type)> {
        Ok(match code {
            code::LOAD | code::ATOMIC_LOAD => {
                self.operand(record)?;
                let ty = self.ty(record.next()?)?;
                let align = alignment(record.next()?)?;
                (Op::Load(self.access(record, align, code == code::ATOMIC_LOAD)?), ty)
            }
            code::STORE | code::ATOMIC_STORE => {
                self.operand(record)?;
                self.operand(record)?;
                self.function.operands().swap(0, 1);
                let align = alignment(record.next()?)?;
                (Op::Store(self.access(record, align, code == code::ATOMIC_STORE)?), Type::VOID)
            }
            code::ALLOCA => {
                let stated = self.ty(record.next()?)?;
                let _count_type = record.next()?;
                self.absolute_operand(record)?;
                let bits = record.next()?;
                let ty = self.module.types.pointee(stated).filter(|_| bits & 64 == 0).unwrap_or(stated);
                let space = record.optional().map_or(Ok(self.module.layout.alloca_space), address_space)?;
                let align = alignment(bits & 31 | bits >> 3 & 0xE0)?;
                (Op::Alloca { ty, align }, self.module.pointer_to(ty, space))
            }
            code::RMW | code::OLD_RMW => {
                let pointer = self.operand(record)?;
                let ty = match self.module.types.pointee(pointer) {
                    Some(ty) if code == code::OLD_RMW => self.operand_of_type(record, ty).map(|()| ty)?,
                    _ => self.operand(record)?,
                };
                const ELEMENTWISE: u64 = 1 << 5;
                let update = record.next()?;
                flags.set(Flags::ELEMENTWISE, update & ELEMENTWISE != 0);
                let op = RmwOp::ALL.get((update & !ELEMENTWISE) as usize);
                let op = *op.ok_or_else(|| Error::unsupported("this form of `atomicrmw` is not supported"))?;
                let access = self.access(record, Align::UNSTATED, true)?;
                (Op::AtomicRmw(op, Access { align: alignment(record.or_zero())?, ..access }), ty)
            }
            code::CMPXCHG => {
                let _ = self.operand(record)?;
                let ty = self.operand(record)?;
                self.operand_of_type(record, ty)?;
                let access = self.access(record, Align::UNSTATED, true)?;
                let failure = ordering(record)?;
                let weak = record.next()? != 0;
                let access = Access { align: alignment(record.or_zero())?, ..access };
                (Op::CmpXchg { access, failure, weak }, self.module.types.literal_struct(&[ty, Type::I1], false))
            }
            code::FENCE => (Op::Fence(ordering(record)?, self.sync_scope(record.next()?)?), Type::VOID),
            _ => return Err(unsupported(code)),
        })
    }

    #[cold]
    fn bundle(&mut self, record: &mut Operands) -> Result<()> {
        const METADATA_FOLLOWS: u64 = 0x8000_0000;
        let tag = lookup(&self.bundle_tags, record.next()?, "bundle tag")?;
        let first = self.function.bundled.len();
        while let Some(&next) = record.0.first() {
            let value = match next {
                METADATA_FOLLOWS => self.metadata_operand(self.absolute_id(record.take(2)?[1]).into())?,
                _ => self.value_and_type(record)?.0,
            };
            self.function.bundled.push(value);
        }
        let total = u16::try_from(self.function.bundled.len());
        let total = total.map_err(|_| Error::limit("the bundles of a call have too many operands"))?;
        self.function.bundles.push(Bundle { tag, operands: total - first as u16 });
        Ok(())
    }

    #[inline(never)]
    fn call(&mut self, record: &mut Operands) -> Result<()> {
        let attributes = lookup_optional(&self.attribute_lists, record.next()?, "attribute list")?;
        let markers = record.next()?;
        let marked = |bit: u32| markers >> bit & 1 != 0;
        let flags = if marked(17) { math_flags(record.next()?) } else { Flags::empty() };
        let stated = if marked(15) { Some(self.ty(record.next()?)?) } else { None };
        let pointer = self.operand(record)?;
        let signature = stated.or(self.module.types.pointee(pointer)).unwrap_or(pointer);
        let TypeKind::Function { result, params, variadic } = self.module.types[signature] else {
            return Err(damaged("a call does not have a function's type"));
        };
        let tails = [(14, TailKind::MustTail), (16, TailKind::NoTail), (0, TailKind::Tail)];
        let site = self.module.call_sites.intern(CallInfo {
            signature,
            convention: Convention((markers >> 1 & 0x3FF) as u16),
            tail: tails.into_iter().find(|entry| marked(entry.0)).map_or(TailKind::None, |entry| entry.1),
            attributes,
            bundles: self.module.bundles.intern(&self.function.bundles),
        });
        let callee = self.function.operands()[0];
        if let Some(&(_, intrinsic)) = self.function.debug_intrinsics.iter().find(|entry| entry.0 == callee)
            && result == Type::VOID
        {
            self.function.body.operands.truncate(self.function.first_operand);
            return self.debug_call(intrinsic, site, record.0);
        }
        for position in 0..self.module.types.lists[params].len() {
            match self.module.types.lists[params][position] {
                Type::LABEL => self.block_operand(record)?,
                Type::METADATA => {
                    let value = self.metadata_operand(self.absolute_id(record.next()?).into())?;
                    self.function.body.operands.push(value);
                }
                ty => self.operand_of_type(record, ty)?,
            }
        }
        while variadic && !record.is_empty() {
            self.operand(record)?;
        }
        let bundled = self.function.bundled.len() as u16;
        self.function.body.operands.append(&mut self.function.bundled);
        self.function.bundles.clear();
        self.append(InstData { flags, ..InstData::new(Op::Call { site, bundled }, result) })
    }
}
