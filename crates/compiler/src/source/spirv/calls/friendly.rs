//! Calls that name an instruction itself, such as `__spirv_GroupIAdd`, and take its operands in order.

use rspirv::grammar::{OperandKind, OperandQuantifier};
use spirv::{Decoration, ImageOperands, Op as Spirv, StorageClass};
use throughline_ir::{Error, Result, Type, Value};

use super::{Argument, Arguments, Callee, Effects, mark_unsigned};
use crate::source::builtins::Rounding;
use crate::source::spirv::Reader;
use crate::source::spirv::binary::{Instruction, damaged};

/// The operands that SPIR-V-friendly IR mangles as unsigned.
fn unsigned_operands(op: Spirv) -> &'static [usize] {
    use Spirv::*;
    match op {
        ConvertUToF | UConvert | SatConvertUToS | SubgroupBlockReadINTEL => &[0],
        SubgroupBlockWriteINTEL => &[0, 1],
        UDot | UDotAccSat | BitFieldUExtract => &[0, 1, 2, 3],
        AtomicUMin | AtomicUMax => &[0, 3],
        SubgroupShuffleINTEL
        | SubgroupShuffleXorINTEL
        | GroupNonUniformInverseBallot
        | GroupNonUniformBallotFindLSB
        | GroupNonUniformBallotFindMSB
        | EnqueueMarker
        | SUDot
        | SUDotAccSat => &[1],
        BitFieldSExtract | GroupNonUniformBallotBitExtract => &[1, 2],
        SubgroupShuffleUpINTEL
        | SubgroupShuffleDownINTEL
        | SubgroupImageBlockWriteINTEL
        | GroupUMin
        | GroupUMax
        | GroupNonUniformBroadcast
        | GroupNonUniformBallotBitCount
        | GroupNonUniformShuffle
        | GroupNonUniformShuffleXor
        | GroupNonUniformShuffleUp
        | GroupNonUniformShuffleDown => &[2],
        BitFieldInsert | GroupNonUniformUMin | GroupNonUniformUMax => &[2, 3],
        GroupNonUniformRotateKHR => &[3],
        _ if (GroupNonUniformIAdd..=GroupNonUniformLogicalXor).contains(&op) => &[3],
        _ => &[],
    }
}

/// Whether its operands do not settle its result, so that its name has to.
fn names_result(op: Spirv) -> bool {
    use Spirv::*;
    (ConvertFToU..=FConvert).contains(&op)
        || (SDot..=SUDotAccSat).contains(&op)
        || matches!(
            op,
            SatConvertSToU
                | SatConvertUToS
                | ImageRead
                | ImageSampleExplicitLod
                | ImageQuerySize
                | ImageQuerySizeLod
                | SubgroupBlockReadINTEL
                | SubgroupImageBlockReadINTEL
                | SubgroupImageMediaBlockReadINTEL
                | ReadClockKHR
                | CooperativeMatrixLoadKHR
        )
}

/// The instructions that are only for shaders, or that define something.
fn is_callable(instruction: Instruction) -> bool {
    use Spirv::*;
    let name = instruction.name();
    !["Type", "Constant", "SpecConstant", "Decorat", "Member"].iter().any(|start| name.starts_with(start))
        && !(..=FunctionEnd).contains(&instruction.op)
        && !(DPdx..=EndStreamPrimitive).contains(&instruction.op)
        && !matches!(
            instruction.op,
            Phi | Kill | TerminateInvocation | ExecutionModeId | ModuleProcessed | GroupDecorate
        )
}

impl<'a> Reader<'a> {
    /// `_sat` and `_rte`, as a conversion's decorations say.
    pub(super) fn conversion_options(&self, instruction: Instruction) -> Result<String> {
        let saturates = self.index.decoration(instruction.id, Decoration::SaturatedConversion).is_some();
        let rounding =
            self.index.decoration_word(instruction.id, Decoration::FPRoundingMode)?.map(rounding_suffix).transpose()?;
        Ok([if saturates { "_sat" } else { "" }, rounding.unwrap_or_default()].concat())
    }

    /// Ids become values, and literals become constants.
    pub(super) fn operands_in_order(&mut self, instruction: Instruction<'a>) -> Result<Arguments> {
        let mut syntax = instruction.inputs().peekable();
        let mut rest = OperandKind::LiteralInteger;
        let mut arguments = Arguments::new();
        for &word in instruction.operands {
            let kind = syntax.peek().map_or(rest, |operand| operand.kind);
            syntax.next_if(|operand| operand.quantifier != OperandQuantifier::ZeroOrMore);
            arguments.push(match kind {
                // A type is passed as a value of it.
                OperandKind::IdRef if self.index.definition(word)?.ty == 0 => {
                    Argument { source: word, ..Argument::new(self.value_type(word).map(|ty| self.module.zero(ty))?) }
                }
                OperandKind::IdRef | OperandKind::IdScope | OperandKind::IdMemorySemantics => self.argument(word)?,
                OperandKind::LiteralString => return Err(unsupported(instruction)),
                _ => self.word(word),
            });
            if kind == OperandKind::ImageOperands {
                rest = OperandKind::IdRef;
            }
        }
        let is_complete = syntax.all(|operand| operand.quantifier != OperandQuantifier::One);
        if is_complete { Ok(arguments) } else { Err(instruction.too_short()) }
    }

    pub(super) fn friendly_call(&mut self, mut instruction: Instruction<'a>, ty: Type) -> Result<Value> {
        use Spirv::*;
        if !is_callable(instruction) {
            return Err(unsupported(instruction));
        } else if matches!(instruction.op, UntypedAccessChainKHR | UntypedInBoundsAccessChainKHR) {
            instruction = instruction.restated(AccessChain as u32, instruction.from(1))?;
        } else if instruction.op == UntypedPrefetchKHR {
            // It is a hint, with no name that consumers know.
            return self.value(instruction.get(0)?);
        }
        let mut arguments = self.operands_in_order(instruction)?;
        if instruction.op == UntypedGroupAsyncCopyKHR {
            arguments = self.typed_copy(instruction)?;
            instruction = instruction.restated(GroupAsyncCopy as u32, &[])?;
        }
        let op = instruction.op;
        mark_unsigned(&mut arguments, unsigned_operands(op).iter().copied());
        let extends_with_zeros = |position: usize| {
            instruction.operands.get(position).is_some_and(|mask| mask & ImageOperands::ZERO_EXTEND.bits() != 0)
        };
        let mut result = ty;
        match op {
            ImageWrite if extends_with_zeros(3) => arguments[2].is_unsigned = true,
            SubgroupBlockReadINTEL => arguments[0].qualifiers = "K",
            AtomicStore => arguments[0].pointee = Some(self.type_of(arguments[3].value)),
            AtomicFlagTestAndSet | AtomicFlagClear => arguments[0].pointee = Some(Type::I32),
            _ if instruction.name().starts_with("Atomic") => arguments[0].pointee = Some(ty),
            // C has no vector of booleans.
            Any | All => arguments[0] = self.truths_as_bytes(arguments[0].value)?,
            IsNan | IsInf | IsFinite | IsNormal | SignBitSet if ty != Type::I1 => {
                result = self.module.types.shaped_like(ty, Type::I8)
            }
            _ => {}
        }
        let mut name = format!("__spirv_{}", instruction.name().replace("ALTERA", "INTEL"));
        if (SDot..=SUDotAccSat).contains(&op) {
            name += "KHR";
        }
        if names_result(op) {
            let is_unsigned = matches!(op, ConvertFToU | UConvert | SatConvertSToU | UDot | UDotAccSat | ReadClockKHR)
                || (matches!(op, ImageRead | ImageSampleExplicitLod) && extends_with_zeros(2));
            name +=
                &format!("_R{}{}", self.result_name(instruction, is_unsigned)?, self.conversion_options(instruction)?);
        } else if op == GenericCastToPtrExplicit {
            name += match StorageClass::from_u32(instruction.get(1)?) {
                Some(StorageClass::CrossWorkgroup) => "_ToGlobal",
                Some(StorageClass::Workgroup) => "_ToLocal",
                _ => "_ToPrivate",
            };
        } else if op == BuildNDRange {
            name += &format!("_{}D", self.pass_sizes(&mut arguments)?);
        }
        let is_pure = (ConvertFToU..=BitCount).contains(&op)
            && arguments.iter().all(|it| !self.module.is_reference(self.type_of(it.value)));
        let value = self.call_builtin(
            Callee::new(&name, result, if is_pure { Effects::None } else { Effects::Convergent }),
            &arguments,
        )?;
        if result == ty { Ok(value) } else { self.int_as_truth(value) }
    }

    fn result_name(&mut self, instruction: Instruction<'a>, is_unsigned: bool) -> Result<String> {
        let ty = self.ty(instruction.ty)?;
        if !self.is_cooperative_matrix(ty) {
            return Ok(self.number_name(ty, is_unsigned));
        }
        let empty = Argument { source: instruction.ty, ..Argument::new(self.module.zero(ty)) };
        let mangled = self.mangle("__spirv_", &[empty])?;
        Ok(self.module.strings.text(mangled).trim_start_matches("_Z8__spirv_").to_owned())
    }

    pub(super) fn truths_as_bytes(&mut self, truths: Value) -> Result<Argument> {
        let bytes = self.module.types.shaped_like(self.type_of(truths), Type::I8);
        self.resize(truths, bytes, true).map(Argument::new)
    }

    /// The operands of `OpGroupAsyncCopy`, from a copy that has the size of its elements instead of their type.
    pub(super) fn typed_copy(&mut self, instruction: Instruction) -> Result<Arguments> {
        let [scope, to, from, bytes, count, stride, event] = instruction.first()?;
        let element = match self.number(bytes)? {
            bytes @ (1 | 2 | 4 | 8) => self.module.types.int(8 * bytes as u32),
            bytes @ (16 | 32 | 64 | 128) => self.module.types.vector(Type::I64, bytes as u32 / 8),
            bytes => {
                return Err(Error::unsupported(format!(
                    "a group's copy of elements of {bytes} bytes is not supported"
                )));
            }
        };
        let mut arguments = self.arguments(&[scope, to, from, count, stride, event])?;
        arguments[1..3].iter_mut().for_each(|pointer| pointer.pointee = Some(element));
        Ok(arguments)
    }
}

pub(super) fn rounding_suffix(mode: u32) -> Result<&'static str> {
    Rounding::ALL.get(mode as usize).map(|mode| mode.suffix()).ok_or_else(|| damaged("a rounding mode is unknown"))
}

fn unsupported(instruction: Instruction) -> Error {
    Error::unsupported(format!("`Op{}` is not supported here", instruction.name()))
}
