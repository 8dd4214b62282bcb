//! SPIR-V's own instructions inside the IR, as `Op::Machine`.
//!
//! A target lowers its builtins to these. The grammar then says which operands are literals, and
//! which capabilities and extensions the instruction needs, so that none has code of its own here.

use rspirv::grammar::{self as tables, LogicalOperand, OperandKind, OperandQuantifier};
use smallvec::SmallVec;
use spirv::{BuiltIn, Capability, Decoration, Op, OpenclStd100Op, Scope};
use throughline_ir as ir;
use throughline_ir::{Error, Machine, MachineSet, Result, Type, Value};

use super::grammar::{self, Syntax};
use super::writer::Words;
use super::{Emitter, Typed, Version};
use crate::source::builtins::Rounding;

/// What the IR can hold of SPIR-V.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Instruction {
    /// A core instruction, which may have any effect.
    Core(Op),
    /// One that only computes. A conversion may have these options.
    Pure {
        op: Op,
        rounding: Option<Rounding>,
        saturates: bool,
    },
    Library(OpenclStd100Op),
    /// Reads all of a builtin variable. It has no operands.
    Read(BuiltIn),
}

impl Instruction {
    pub fn pure(op: Op) -> Self {
        Self::Pure { op, rounding: None, saturates: false }
    }

    /// The opcode of a core instruction.
    pub fn opcode(self) -> Option<Op> {
        match self {
            Self::Core(op) | Self::Pure { op, .. } => Some(op),
            Self::Library(_) | Self::Read(_) => None,
        }
    }
}

/// The four bytes of a code are the two of SPIR-V's own number, the variant, and the options.
impl Machine for Instruction {
    const SET: MachineSet = MachineSet::Spirv;

    fn encode(self) -> u32 {
        let (number, variant, options) = match self {
            Self::Core(op) => (op as u32, 0, 0),
            Self::Pure { op, rounding, saturates } => {
                (op as u32, 1, rounding.map_or(0, |mode| mode as u32 + 1) << 1 | u32::from(saturates))
            }
            Self::Library(function) => (function as u32, 2, 0),
            Self::Read(variable) => (variable as u32, 3, 0),
        };
        number | variant << 16 | options << 24
    }

    fn decode(code: u32) -> Self {
        let number = code & 0xFFFF;
        let [.., variant, options] = code.to_le_bytes();
        let rounding = (options >> 1).checked_sub(1).map(|mode| Rounding::ALL[usize::from(mode)]);
        let found = match variant {
            0 => Op::from_u32(number).map(Self::Core),
            1 => Op::from_u32(number).map(|op| Self::Pure { op, rounding, saturates: options & 1 != 0 }),
            2 => OpenclStd100Op::from_u32(number).map(Self::Library),
            _ => BuiltIn::from_u32(number).map(Self::Read),
        };
        found.expect("`encode` made the code")
    }

    fn is_pure(self) -> bool {
        matches!(self, Self::Pure { .. } | Self::Read(_))
    }
}

/// Whether a kernel can give an operand of this kind this constant.
fn is_allowed(kind: OperandKind, number: u32) -> bool {
    // SPIR-V's "Memory Semantics <id>" allows at most one of the four orders, and the other bits need `Shader`.
    const ORDERS: u32 = 0x1E;
    const MEMORIES: u32 = 0xB80;
    match kind {
        OperandKind::IdScope => number <= Scope::Invocation as u32,
        OperandKind::IdMemorySemantics => number & !(ORDERS | MEMORIES) == 0 && (number & ORDERS).count_ones() <= 1,
        _ => true,
    }
}

impl Emitter<'_> {
    /// Emits a core instruction that is not in the IR, with all that it needs.
    pub fn machine_instruction(&mut self, op: Op, result: Type, operands: &[Value]) -> Result<Typed> {
        self.machine(Instruction::Core(op), result, operands)
    }

    /// Emits one of the operations above.
    pub fn machine(&mut self, instruction: Instruction, result: Type, operands: &[Value]) -> Result<Typed> {
        let mut words = Words::new();
        let (op, syntax) = match instruction {
            Instruction::Read(builtin) => {
                let ty = self.value_type(result)?;
                let variable = self.builtin_variable(builtin, ty)?;
                return Ok(self.emit(Op::Load, ty, &[variable]));
            }
            Instruction::Core(op) | Instruction::Pure { op, .. } => {
                let syntax =
                    *self.syntax.entry((op, 0)).or_insert_with(|| Syntax::of(tables::INSTRUCTION_TABLE.get(op)));
                self.require_instruction(op, &syntax, result, operands)?;
                if let Some(constant) = self.machine_constant(op, result, operands)? {
                    return Ok(constant);
                }
                (op, syntax)
            }
            Instruction::Library(function) => {
                if let (OpenclStd100Op::printf, &[format, ..]) = (function, operands) {
                    self.require_format_string(format)?;
                }
                words.extend([self.writer.import("OpenCL.std"), function as u32]);
                let entry = || tables::OPENCL_STD_100_INSTRUCTION_TABLE.lookup_opcode(function as u32);
                let syntax = || Syntax::of(entry().expect("the grammar has each of its own instructions"));
                (Op::ExtInst, *self.syntax.entry((Op::ExtInst, function as u32)).or_insert_with(syntax))
            }
        };
        match (op, operands) {
            // It takes a type, for which LLVM IR has to give a value.
            (Op::CooperativeMatrixLengthKHR, &[matrix]) => words.push(self.value(matrix)?.ty),
            _ => self.operands_by_grammar(syntax.name, syntax.inputs(), operands, &mut words)?,
        }
        if op != Op::ExtInst && !syntax.has_result_type() {
            self.writer.code.push(op, &words);
            return Ok(Typed::default());
        }

        let ty = self.value_type(result)?;
        let value = self.emit(op, ty, &words);
        if let Instruction::Pure { rounding: Some(mode), .. } = instruction {
            self.writer.decorate(value.id, Decoration::FPRoundingMode, &[mode as u32]);
        }
        if let Instruction::Pure { saturates: true, .. } = instruction {
            self.writer.decorate(value.id, Decoration::SaturatedConversion, &[]);
        }
        Ok(if result == Type::VOID { Typed::default() } else { value })
    }

    /// Only an extension lets `printf` take its format from outside of constant memory.
    fn require_format_string(&mut self, format: Value) -> Result<()> {
        if self.storage_class(self.space_of(format)?)? == spirv::StorageClass::UniformConstant {
            return Ok(());
        }
        let what = "a format string outside of the constant address space";
        self.writer.features.require_either(None, &["SPV_EXT_relaxed_printf_string_address_space"], what)
    }

    fn require_instruction(&mut self, op: Op, syntax: &Syntax, result: Type, operands: &[Value]) -> Result<()> {
        let needs = |error: Error| error.reworded(|why| format!("`Op{}` is not available: {why}", syntax.name));
        if syntax.name.starts_with("Atomic") && !syntax.name.starts_with("AtomicFlag") {
            let held = operands.last().filter(|_| result == Type::VOID).map_or(result, |&value| self.type_of(value));
            self.require_atomic(op, held).map_err(needs)?;
        }
        if op == Op::Dot && self.module.types.float_kind(result) == Some(ir::FloatKind::BFloat) {
            self.writer.features.require(Capability::BFloat16DotProductKHR).map_err(needs)?;
        }
        if (Op::SDot..=Op::SUDotAccSat).contains(&op) {
            let input = operands.first().map_or(Type::VOID, |&first| self.type_of(first));
            let capability = match (self.module.types.lanes(input), self.module.types.scalar(input)) {
                (None, _) => Capability::DotProductInput4x8BitPacked,
                (Some(4), Type::I8) => Capability::DotProductInput4x8Bit,
                _ => Capability::DotProductInputAll,
            };
            self.writer.features.require(capability).map_err(needs)?;
        }
        let features = &mut self.writer.features;
        if let (Op::GroupNonUniformBroadcast | Op::GroupNonUniformQuadBroadcast, [.., lane]) = (op, operands)
            && !lane.is_const()
        {
            features.require_version(Version(5), "a broadcast from a lane that is not constant")?;
        }
        // The grammar lets any of several capabilities do here, but each belongs to some operations.
        if syntax.capabilities.contains(&Capability::GroupNonUniformClustered) {
            let is_clustered = operands.get(1).and_then(|&operation| self.module.as_u64(operation)) == Some(3);
            let needed =
                if is_clustered { Capability::GroupNonUniformClustered } else { Capability::GroupNonUniformArithmetic };
            features.require(needed).map_err(needs)?;
        }
        features.require_any(syntax.capabilities).map_err(needs)?;
        if syntax.capabilities.is_empty() || grammar::version_of(op).is_some() {
            features.require_either(grammar::version_of(op), syntax.extensions, format_args!("`Op{}`", syntax.name))?;
        }
        Ok(())
    }

    /// Some instructions stand outside of functions, wherever the IR has them.
    fn machine_constant(&mut self, op: Op, result: Type, operands: &[Value]) -> Result<Option<Typed>> {
        if !matches!(op, Op::ConstantSampler | Op::SpecConstant | Op::SpecConstantComposite) {
            return Ok(None);
        }
        let ty = self.value_type(result)?;
        let module = self.module;
        let not_constant = || Error::invalid(format!("the operands of `Op{op:?}` must be constants"));
        let literal = |&value: &Value| module.as_bits(value).map(|bits| bits as u64).ok_or_else(not_constant);
        let id = match (op, operands) {
            (Op::ConstantSampler, _) => {
                let fields =
                    operands.iter().map(|field| literal(field).map(|field| field as u32)).collect::<Result<Words>>()?;
                self.writer.constant(op, ty, &fields)
            }
            (Op::SpecConstant, [number, default]) if module.types.scalar(result) == result => {
                self.specialisation_constant(literal(number)? as u32, result, literal(default)?)?.id
            }
            (Op::SpecConstantComposite, _) if module.types.member_count(result) == Some(operands.len() as u64) => {
                let mut members = Words::new();
                for (&operand, index) in operands.iter().zip(0..) {
                    let member = self.value(operand)?;
                    let fits =
                        member.ty == self.member_type(module.types.member(result, index).unwrap_or(Type::VOID))?;
                    if !fits || !(operand.is_const() || self.late_constants.contains(&member.id)) {
                        return Err(not_constant());
                    }
                    members.push(member.id);
                }
                self.late_constant(op, ty, &members).id
            }
            _ => return Err(not_constant()),
        };
        Ok(Some(Typed { id, ty }))
    }

    /// The one specialisation constant with this number, type and default.
    pub fn specialisation_constant(&mut self, number: u32, scalar: Type, default: u64) -> Result<Typed> {
        let ty = self.value_type(scalar)?;
        let writer = &mut self.writer;
        let bits = self.module.bits_of(scalar);
        let id = *self.specialisations.entry((number, ty, default)).or_insert_with(|| {
            let id = match (scalar, default) {
                (Type::I1, 0) => writer.distinct_value(Op::SpecConstantFalse, ty, &[]),
                (Type::I1, _) => writer.distinct_value(Op::SpecConstantTrue, ty, &[]),
                _ if bits > 32 => {
                    writer.distinct_value(Op::SpecConstant, ty, &[default as u32, (default >> 32) as u32])
                }
                _ => writer.distinct_value(Op::SpecConstant, ty, &[default as u32]),
            };
            writer.decorate(id, Decoration::SpecId, &[number]);
            id
        });
        self.late_constants.insert(id);
        Ok(Typed { id, ty })
    }

    /// Appends `values` as the operands that the grammar lists for the instruction `name`.
    fn operands_by_grammar(
        &mut self,
        name: &str,
        listed: &[LogicalOperand],
        values: &[Value],
        words: &mut Words,
    ) -> Result<()> {
        let misfit = |what: &str| Error::invalid(format!("{what} for `{name}`"));
        // The operands that are still to come, last first.
        let mut expected: SmallVec<[(OperandKind, OperandQuantifier); 12]> =
            listed.iter().rev().map(|operand| (operand.kind, operand.quantifier)).collect();
        for &value in values {
            let &(kind, quantifier) = expected.last().ok_or_else(|| misfit("there are too many operands"))?;
            if quantifier != OperandQuantifier::ZeroOrMore {
                expected.pop();
            }
            if grammar::is_id(kind) {
                if kind != OperandKind::IdRef && self.type_of(value) != Type::I32 {
                    return Err(misfit("a scope or memory semantics must be an `i32`"));
                }
                if self.module.as_u64(value).is_some_and(|number| !is_allowed(kind, number as u32)) {
                    return Err(misfit("a scope or memory semantics has a value that is not allowed"));
                }
                words.push(self.operand_id(value)?);
            } else {
                let word = self.module.as_bits(value).ok_or_else(|| misfit("an operand must be a constant"))? as u32;
                self.literal_operand(name, kind, word, words)?;
                expected.extend(grammar::parameters(kind, word).iter().rev().map(|more| (more.kind, more.quantifier)));
            }
        }
        if expected.iter().any(|operand| operand.1 == OperandQuantifier::One) {
            Err(misfit("an operand is missing"))
        } else {
            Ok(())
        }
    }

    /// Appends a literal operand of the instruction `name`, and requires what it needs.
    pub fn literal_operand(&mut self, name: &str, kind: OperandKind, word: u32, words: &mut Words) -> Result<()> {
        let operand = grammar::decode(kind, word)
            .ok_or_else(|| Error::invalid(format!("{word} is no {kind:?}, for `{name}`")))?;
        words.push(word);
        if let Some(version) = grammar::operand_version(&operand) {
            self.writer.features.require_version(version, &operand)?;
            return self.writer.features.require_any(&operand.required_capabilities());
        }
        // The instruction has required the right one of the capabilities that a group operation lists.
        if kind == OperandKind::GroupOperation { Ok(()) } else { self.writer.features.require_operand(&operand) }
    }

    /// As an operand of these instructions, a function is itself rather than a pointer.
    fn operand_id(&mut self, value: Value) -> Result<u32> {
        match self.module.as_global(value).filter(|&global| self.module[global].is_function()) {
            Some(function) => Ok(self.function_id(function)),
            None => self.id(value),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_instruction_survives_its_code() {
        let numbers = || 0..=u32::from(u16::MAX);
        let mut all: Vec<Instruction> = numbers().filter_map(Op::from_u32).map(Instruction::Core).collect();
        all.extend(numbers().filter_map(OpenclStd100Op::from_u32).map(Instruction::Library));
        all.extend(numbers().filter_map(BuiltIn::from_u32).map(Instruction::Read));
        for rounding in Rounding::ALL.map(Some).into_iter().chain([None]) {
            all.extend([false, true].map(|saturates| Instruction::Pure { op: Op::ConvertFToS, rounding, saturates }));
        }
        for instruction in all {
            assert_eq!(Instruction::of(instruction.op()), Some(instruction));
        }
    }

    #[test]
    fn memory_semantics_have_at_most_one_order() {
        use spirv::MemorySemantics as Semantics;
        let allows = |semantics: Semantics| is_allowed(OperandKind::IdMemorySemantics, semantics.bits());
        assert!(allows(Semantics::ACQUIRE | Semantics::WORKGROUP_MEMORY | Semantics::IMAGE_MEMORY));
        assert!(!allows(Semantics::ACQUIRE | Semantics::RELEASE));
        assert!(!allows(Semantics::UNIFORM_MEMORY));
    }
}
