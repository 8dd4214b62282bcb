//! The opcode for each of the IR's operations that has one of its own.

use spirv::Op;
use throughline_ir::{BinaryOp, CastOp, FloatPredicate, IntPredicate};

pub(super) fn binary_opcode(op: BinaryOp) -> Op {
    match op {
        BinaryOp::Add => Op::IAdd,
        BinaryOp::Sub => Op::ISub,
        BinaryOp::Mul => Op::IMul,
        BinaryOp::UDiv => Op::UDiv,
        BinaryOp::SDiv => Op::SDiv,
        BinaryOp::URem => Op::UMod,
        BinaryOp::SRem => Op::SRem,
        BinaryOp::Shl => Op::ShiftLeftLogical,
        BinaryOp::LShr => Op::ShiftRightLogical,
        BinaryOp::AShr => Op::ShiftRightArithmetic,
        BinaryOp::And => Op::BitwiseAnd,
        BinaryOp::Or => Op::BitwiseOr,
        BinaryOp::Xor => Op::BitwiseXor,
        BinaryOp::FAdd => Op::FAdd,
        BinaryOp::FSub => Op::FSub,
        BinaryOp::FMul => Op::FMul,
        BinaryOp::FDiv => Op::FDiv,
        BinaryOp::FRem => Op::FRem,
    }
}

pub(super) fn cast_opcode(op: CastOp) -> Op {
    match op {
        CastOp::Trunc | CastOp::ZExt => Op::UConvert,
        CastOp::SExt => Op::SConvert,
        CastOp::FpToUi => Op::ConvertFToU,
        CastOp::FpToSi => Op::ConvertFToS,
        CastOp::UiToFp => Op::ConvertUToF,
        CastOp::SiToFp => Op::ConvertSToF,
        CastOp::FpTrunc | CastOp::FpExt => Op::FConvert,
        CastOp::PtrToInt | CastOp::PtrToAddr => Op::ConvertPtrToU,
        CastOp::IntToPtr => Op::ConvertUToPtr,
        CastOp::Bitcast | CastOp::AddrSpaceCast => Op::Bitcast,
    }
}

pub(super) fn int_comparison(predicate: IntPredicate) -> Op {
    use Op::*;
    [
        IEqual,
        INotEqual,
        UGreaterThan,
        UGreaterThanEqual,
        ULessThan,
        ULessThanEqual,
        SGreaterThan,
        SGreaterThanEqual,
        SLessThan,
        SLessThanEqual,
    ][predicate as usize]
}

pub(super) fn float_comparison(predicate: FloatPredicate) -> Op {
    use Op::*;
    [
        ConstantFalse,
        FOrdEqual,
        FOrdGreaterThan,
        FOrdGreaterThanEqual,
        FOrdLessThan,
        FOrdLessThanEqual,
        FOrdNotEqual,
        Ordered,
        Unordered,
        FUnordEqual,
        FUnordGreaterThan,
        FUnordGreaterThanEqual,
        FUnordLessThan,
        FUnordLessThanEqual,
        FUnordNotEqual,
        ConstantTrue,
    ][predicate as usize]
}
