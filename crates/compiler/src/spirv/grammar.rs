//! What the SPIR-V grammar says about instructions and their operands.

use rspirv::dr::Operand;
use rspirv::grammar::{self, LogicalOperand, OperandKind};
use spirv::{Capability, Op};

use super::Version;

/// The operands and the needs of a core or an extended instruction.
#[derive(Clone, Copy)]
pub(super) struct Syntax {
    pub name: &'static str,

    pub operands: &'static [LogicalOperand],
    pub capabilities: &'static [Capability],
    pub extensions: &'static [&'static str],
}

impl Syntax {
    pub fn of<Code: Copy + Into<u32>>(entry: &'static grammar::BaseInstruction<'static, Code>) -> Self {
        let grammar::BaseInstruction { opname, operands, capabilities, extensions, .. } = *entry;
        Self { name: opname, operands, capabilities, extensions }
    }

    pub fn has_result_type(&self) -> bool {
        self.operands.first().is_some_and(|first| first.kind == OperandKind::IdResultType)
    }

    /// The operands after the result.
    pub fn inputs(&self) -> &'static [LogicalOperand] {
        let is_result =
            |operand: &&LogicalOperand| matches!(operand.kind, OperandKind::IdResultType | OperandKind::IdResult);
        &self.operands[self.operands.iter().take_while(is_result).count()..]
    }
}

/// The version that a core instruction needs, where no capability of its own says so.
pub(super) fn version_of(op: Op) -> Option<Version> {
    match op {
        Op::SizeOf => Some(Version(1)),
        Op::CopyLogical | Op::PtrEqual | Op::PtrNotEqual | Op::PtrDiff => Some(Version(4)),
        _ => None,
    }
}

/// The version that an enumerant needs, where no capability of its own says so.
pub(super) fn operand_version(operand: &Operand) -> Option<Version> {
    use spirv::{Decoration, ExecutionMode, ImageOperands};
    match *operand {
        Operand::Decoration(Decoration::MaxByteOffset) => Some(1),
        Operand::ExecutionMode(ExecutionMode::Initializer | ExecutionMode::Finalizer) => Some(1),
        Operand::Decoration(Decoration::AlignmentId | Decoration::MaxByteOffsetId) => Some(2),
        Operand::ExecutionMode(ExecutionMode::LocalSizeId | ExecutionMode::LocalSizeHintId) => Some(2),
        Operand::ExecutionMode(ExecutionMode::SubgroupsPerWorkgroupId) => Some(2),
        Operand::Decoration(Decoration::UniformId | Decoration::UserSemantic) => Some(4),
        Operand::Decoration(Decoration::NoSignedWrap | Decoration::NoUnsignedWrap) => Some(4),
        Operand::ImageOperands(mask) if mask.contains(ImageOperands::NONTEMPORAL) => Some(6),
        Operand::ImageOperands(mask) if mask.intersects(ImageOperands::SIGN_EXTEND | ImageOperands::ZERO_EXTEND) => {
            Some(4)
        }
        _ => None,
    }
    .map(Version)
}

pub(super) fn is_id(kind: OperandKind) -> bool {
    matches!(kind, OperandKind::IdRef | OperandKind::IdScope | OperandKind::IdMemorySemantics)
}

/// A literal word as an operand of this kind. `None` if the kind has no such enumerant.
pub(super) fn decode(kind: OperandKind, word: u32) -> Option<Operand> {
    macro_rules! kinds {
        (values: $($value:ident)*; masks: $($mask:ident)*) => {
            match kind {
                $(OperandKind::$value => spirv::$value::from_u32(word).map(Operand::$value),)*
                $(OperandKind::$mask => spirv::$mask::from_bits(word).map(Operand::$mask),)*
                _ => Some(Operand::LiteralBit32(word)),
            }
        };
    }
    kinds!(
        values: SourceLanguage ExecutionModel AddressingModel MemoryModel ExecutionMode StorageClass Dim
            SamplerAddressingMode SamplerFilterMode ImageFormat FPRoundingMode LinkageType AccessQualifier
            HostAccessQualifier FunctionParameterAttribute Decoration BuiltIn GroupOperation Capability
            PackedVectorFormat InitializationModeQualifier LoadCacheControl StoreCacheControl FPEncoding
            FPDenormMode FPOperationMode NamedMaximumNumberOfRegisters;
        masks: ImageOperands FPFastMathMode SelectionControl LoopControl FunctionControl MemoryAccess
            CooperativeMatrixOperands MatrixMultiplyAccumulateOperands
    )
}

/// The operands that follow an enumerant. Those of a mask come in the order of its bits.
pub(super) fn parameters(kind: OperandKind, word: u32) -> Vec<LogicalOperand> {
    let is_mask = matches!(kind, OperandKind::ImageOperands | OperandKind::LoopControl | OperandKind::MemoryAccess);
    let of = |word: u32| decode(kind, word).map_or(Vec::new(), |operand| operand.additional_operands());
    if is_mask { (0..32).map(|bit| word & 1 << bit).filter(|&bit| bit != 0).flat_map(of).collect() } else { of(word) }
}
