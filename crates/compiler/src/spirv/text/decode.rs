//! Takes instructions apart by the grammar, and names their literals.
//!
//! The parser of `rspirv` cannot follow the operands of extended instructions or of
//! `OpSpecConstantOp`, so only its tables are used.

use rspirv::binary::Disassemble;
use rspirv::dr::Operand;
use rspirv::grammar::{self as tables, LogicalOperand, OperandKind, OperandQuantifier};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spirv::Op;

use super::numbers::NumberType;
use crate::spirv::Id;
use crate::spirv::grammar::{self, Syntax};

pub(super) enum Item {
    Result(Id),
    Id(Id),
    String(String),
    Literal {
        words: SmallVec<[u32; 2]>,
        text: String,
        /// Whether the translator's format writes it by name too.
        is_always_named: bool,
    },
}

pub(super) struct Instruction {
    pub op: Op,
    pub name: &'static str,
    pub items: Vec<Item>,
}

impl Instruction {
    pub fn result(&self) -> Option<Id> {
        self.items.iter().take(2).find_map(|item| if let Item::Result(id) = item { Some(*id) } else { None })
    }
}

/// The words of each instruction.
pub(in crate::spirv) fn instructions(mut words: &[u32]) -> impl Iterator<Item = &[u32]> {
    std::iter::from_fn(move || {
        let instruction;
        (instruction, words) = words.split_at_checked((*words.first()? as usize >> 16).max(1))?;
        Some(instruction)
    })
}

/// Remembers what the meaning of a literal depends on.
#[derive(Default)]
pub(super) struct Decoder {
    imports: FxHashMap<Id, String>,
    /// The numeric types, and the values of those types.
    numbers: FxHashMap<Id, NumberType>,
}

impl Decoder {
    pub fn with_imports(imports: &[(&'static str, Id)]) -> Self {
        Self { imports: imports.iter().map(|&(name, id)| (id, name.to_owned())).collect(), ..Self::default() }
    }

    /// Decodes the next instruction of a module.
    pub fn learn(&mut self, words: &[u32]) -> Instruction {
        let instruction = self.decode(words);
        let number = match (instruction.op, &words[1..], &instruction.items[..]) {
            (Op::TypeInt, &[id, bits, sign], _) => Some((id, NumberType::Int { bits, is_signed: sign != 0 })),
            (Op::TypeFloat, &[id, bits, ref encoding @ ..], _) => Some((id, NumberType::float(bits, encoding))),
            (Op::ExtInstImport, _, [Item::Result(id), Item::String(name)]) => {
                self.imports.insert(*id, name.clone());
                None
            }
            (_, _, [Item::Id(ty), Item::Result(id), ..]) => self.numbers.get(ty).map(|&number| (*id, number)),
            _ => None,
        };
        self.numbers.extend(number);
        instruction
    }

    fn extended(&self, set: Id, number: u32) -> Option<Syntax> {
        match self.imports.get(&set)?.as_str() {
            "OpenCL.std" => tables::OPENCL_STD_100_INSTRUCTION_TABLE.lookup_opcode(number),
            "GLSL.std.450" => tables::GLSL_STD_450_INSTRUCTION_TABLE.lookup_opcode(number),
            "OpenCL.DebugInfo.100" => tables::OPENCL_DEBUGINFO_100_INSTRUCTION_TABLE.lookup_opcode(number),
            _ => tables::NONSEMANTIC_SHADER_DEBUGINFO_100_INSTRUCTION_TABLE.lookup_opcode(number),
        }
        .map(Syntax::of)
    }

    pub fn decode(&self, all: &[u32]) -> Instruction {
        let entry =
            tables::INSTRUCTION_TABLE.lookup_opcode(all[0] & 0xFFFF).unwrap_or(tables::INSTRUCTION_TABLE.get(Op::Nop));
        // The operands that are still to come, last first.
        let mut expected: Vec<LogicalOperand> = entry.operands.iter().rev().cloned().collect();
        let mut items = Vec::new();
        let mut words = &all[1..];
        let one = |kind: OperandKind| LogicalOperand { kind, quantifier: OperandQuantifier::One };
        while let Some(&word) = words.first() {
            let operand = expected.pop().unwrap_or(one(OperandKind::LiteralInteger));
            if operand.quantifier == OperandQuantifier::ZeroOrMore {
                expected.push(operand.clone());
            }
            let literal = |text: String, is_always_named: bool| Item::Literal {
                words: SmallVec::from_slice(&[word]),
                text,
                is_always_named,
            };
            let (item, len) = match operand.kind {
                OperandKind::IdResult => (Item::Result(word), 1),
                OperandKind::PairIdRefIdRef | OperandKind::IdResultType => (Item::Id(word), 1),
                kind if grammar::is_id(kind) => (Item::Id(word), 1),
                OperandKind::LiteralString => {
                    let bytes: Vec<u8> =
                        words.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0).collect();
                    (Item::String(String::from_utf8_lossy(&bytes).into_owned()), bytes.len() / 4 + 1)
                }
                // A constant has its type as its first operand, and a switch its selector.
                OperandKind::LiteralContextDependentNumber | OperandKind::PairLiteralIntegerIdRef => {
                    let ty =
                        self.numbers.get(&all[1]).copied().unwrap_or(NumberType::Int { bits: 32, is_signed: false });
                    let own = &words[..ty.words().min(words.len())];
                    expected.extend((entry.opcode == Op::Switch).then(|| one(OperandKind::IdRef)));
                    (
                        Item::Literal {
                            words: SmallVec::from_slice(own),
                            text: ty.format(own),
                            is_always_named: false,
                        },
                        own.len(),
                    )
                }
                OperandKind::LiteralExtInstInteger | OperandKind::LiteralSpecConstantOpInteger => {
                    let is_extended = operand.kind == OperandKind::LiteralExtInstInteger;
                    let syntax = if is_extended {
                        self.extended(all[3], word)
                    } else {
                        tables::INSTRUCTION_TABLE.lookup_opcode(word).map(Syntax::of)
                    };
                    expected = syntax.map_or(Vec::new(), |syntax| syntax.inputs().iter().rev().cloned().collect());
                    (literal(syntax.map_or(word.to_string(), |syntax| syntax.name.to_owned()), is_extended), 1)
                }
                kind => {
                    expected.extend(grammar::parameters(kind, word).into_iter().rev());
                    let is_always_named =
                        matches!(kind, OperandKind::Capability | OperandKind::Decoration | OperandKind::LinkageType);
                    (literal(enumerant_name(kind, word), is_always_named), 1)
                }
            };
            items.push(item);
            words = &words[len.min(words.len())..];
        }
        Instruction { op: entry.opcode, name: entry.opname, items }
    }
}

fn enumerant_name(kind: OperandKind, word: u32) -> String {
    use tables::opencl_debuginfo_100::ExtOperandKind as Debug;
    let names = match kind {
        OperandKind::OpenclDebuginfo100(Debug::DebugInfoFlags) => return debug_flags(word),
        OperandKind::OpenclDebuginfo100(Debug::DebugBaseTypeAttributeEncoding) => {
            "Unspecified Address Boolean Float Signed SignedChar Unsigned UnsignedChar"
        }
        OperandKind::OpenclDebuginfo100(Debug::DebugCompositeType) => "Class Structure Union",
        OperandKind::OpenclDebuginfo100(Debug::DebugTypeQualifier) => "ConstType VolatileType RestrictType AtomicType",
        OperandKind::OpenclDebuginfo100(Debug::DebugOperation) => {
            "Deref Plus Minus PlusUconst BitPiece Swap Xderef StackValue Constu Fragment"
        }
        _ => {
            return match grammar::decode(kind, word) {
                Some(Operand::CooperativeMatrixOperands(_) | Operand::MatrixMultiplyAccumulateOperands(_)) | None => {
                    word.to_string()
                }
                Some(operand) => operand.disassemble(),
            };
        }
    };
    names.split(' ').nth(word as usize).map_or(word.to_string(), str::to_owned)
}

fn debug_flags(word: u32) -> String {
    const NAMES: &str = "IsProtected IsPrivate IsLocal IsDefinition FwdDecl Artificial Explicit Prototyped ObjectPointer \
        StaticMember IndirectVariable LValueReference RValueReference IsOptimized IsEnumClass TypePassByValue TypePassByReference";
    let names: Vec<String> = NAMES
        .split(' ')
        .zip(0..)
        .filter(|(_, bit)| word >> bit & 1 != 0)
        .map(|(name, _)| format!("Flag{name}"))
        .collect();
    if names.is_empty() { "None".to_owned() } else { names.join("|") }
}
