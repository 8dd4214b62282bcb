//! Constants, and those that a host may specialise.

use smallvec::SmallVec;
use spirv::{Decoration, Op as Spirv};
use throughline_ir::{AsmFlags, Constant, Error, Result, Type, TypeKind, Value};

use super::binary::{Id, Instruction, damaged};
use super::code::Placement;
use super::{Entity, Reader, Spelling};

/// A scalar in a SPIR-V module that the host may set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SpecConstant {
    /// Its `SpecId`.
    pub id: u32,
    /// Its width, which is 1 for a Boolean.
    pub bits: u32,
    /// Whether it is a float, rather than an integer or a Boolean.
    pub is_float: bool,
}

fn is_scalar_spec_constant(op: Spirv) -> bool {
    matches!(op, Spirv::SpecConstant | Spirv::SpecConstantTrue | Spirv::SpecConstantFalse)
}

impl<'a> Reader<'a> {
    pub(super) fn list_spec_constants(&mut self) -> Result<Vec<SpecConstant>> {
        let index = self.index;
        let mut found = Vec::new();
        for constant in index.all(&index.globals).filter(|global| is_scalar_spec_constant(global.op)) {
            let Some(id) = index.decoration_word(constant.id, Decoration::SpecId)? else { continue };
            let ty = constant.locate(self.ty(constant.ty))?;
            let bits = constant.locate(self.module.types.scalar_bits(ty).ok_or_else(|| constant.misfit()))?;
            found.push(SpecConstant { id, bits, is_float: self.module.types.float_kind(ty).is_some() });
        }
        Ok(found)
    }

    pub(super) fn check_spec_constants(&mut self) -> Result<()> {
        if self.settings.spec_constants.is_empty() {
            return Ok(());
        }
        let known = self.list_spec_constants()?;
        match self.settings.spec_constants.iter().find(|given| known.iter().all(|constant| constant.id != given.0)) {
            Some((id, _)) => Err(Error::invalid(format!("the module has no specialisation constant {id}"))),
            None => Ok(()),
        }
    }

    /// A constant or an address that must be known now.
    pub(super) fn constant(&mut self, id: Id) -> Result<Value> {
        match self.global(id)? {
            Entity::Value(value) if value.is_const() => Ok(value),
            Entity::Specialisable(_) => Err(Error::unsupported(
                "a specialisation constant is supported only in code; `llvm-spirv -r --spec-const` can fix its value",
            )),
            _ => Err(damaged(format!("%{id} is used as a constant, and is none"))),
        }
    }

    /// An integer constant.
    pub(super) fn number(&mut self, id: Id) -> Result<u64> {
        let value = self.constant(id)?;
        self.module.as_u64(value).ok_or_else(|| damaged(format!("%{id} is used as a number, and is none")))
    }

    /// The integer or the float with these words, lowest first.
    pub(super) fn literal(&mut self, ty: Type, words: &[u32]) -> Result<Value> {
        let bits = self.module.types.scalar_bits(ty).filter(|_| self.module.types.lanes(ty).is_none());
        let Some(bits) = bits.filter(|bits| words.len() >= bits.div_ceil(32) as usize) else {
            return Err(damaged("a number does not fit its type"));
        };
        let pair = |pair: &[u32]| pair.iter().rev().fold(0, |whole, &word| whole << 32 | u64::from(word));
        let words: SmallVec<[u64; 2]> = words.chunks(2).map(pair).collect();
        Ok(if bits <= 64 { self.module.from_bits(ty, words[0].into()) } else { self.module.from_words(ty, &words, 0) })
    }

    pub(super) fn read_constant(&mut self, instruction: Instruction<'a>) -> Result<Entity> {
        let value = match instruction.op {
            // Alias scopes are promises. A sampler is made where it is used.
            Spirv::AsmTargetINTEL | Spirv::ConstantSampler => return Ok(Entity::Absent),
            Spirv::AliasDomainDeclINTEL | Spirv::AliasScopeDeclINTEL | Spirv::AliasScopeListDeclINTEL => {
                return Ok(Entity::Absent);
            }
            Spirv::ConstantComposite | Spirv::SpecConstantComposite | Spirv::SpecConstantOp => {
                return self.compound_constant(instruction);
            }
            Spirv::AsmINTEL => self.assembly(instruction)?,
            Spirv::ConstantFunctionPointerINTEL => {
                let function = self.constant(instruction.get(0)?)?;
                let ty = self.value_type(instruction.ty)?;
                self.placed(Placement::Constant, |reader| reader.reinterpret(function, ty))?
            }
            _ => self.scalar_constant(instruction)?,
        };
        let spec_id = match is_scalar_spec_constant(instruction.op) {
            true => self.index.decoration_word(instruction.id, Decoration::SpecId)?,
            false => None,
        };
        let given = self.settings.spec_constants.iter().rfind(|given| Some(given.0) == spec_id);
        Ok(match (given, spec_id) {
            (Some(&(_, bits)), _) => Entity::Value(self.module.from_bits(self.type_of(value), bits.into())),
            (None, Some(_)) if self.settings.spelling == Spelling::Own => Entity::Specialisable(value),
            _ => Entity::Value(value),
        })
    }

    fn scalar_constant(&mut self, instruction: Instruction) -> Result<Value> {
        use Spirv::*;
        if !matches!(instruction.op, Undef | Constant | ConstantNull | ConstantTrue | ConstantFalse)
            && !is_scalar_spec_constant(instruction.op)
        {
            return Err(Error::unsupported(format!("`Op{}` is not supported as a constant", instruction.name())));
        }
        let ty = self.value_type(instruction.ty)?;
        Ok(match instruction.op {
            Undef => self.module.undef(ty),
            ConstantNull => self.module.zero(ty),
            Constant | SpecConstant => self.literal(ty, instruction.operands)?,
            _ if ty != Type::I1 => return Err(instruction.misfit()),
            truth => self.module.bool(matches!(truth, ConstantTrue | SpecConstantTrue)),
        })
    }

    fn assembly(&mut self, instruction: Instruction) -> Result<Value> {
        let text = self.string(instruction, 2)?;
        let constraints = self.string(instruction, 3 + self.module.strings[text].len() / 4)?;
        let has_effects = self.index.decoration(instruction.id, Decoration::SideEffectsINTEL).is_some();
        let flags = if has_effects { AsmFlags::SIDE_EFFECT } else { AsmFlags::empty() };
        Ok(self.module.intern_constant(Type::PTR, Constant::InlineAsm { text, constraints, flags }))
    }

    fn compound_constant(&mut self, instruction: Instruction<'a>) -> Result<Entity> {
        let outer = std::mem::take(&mut self.code.met_specialisable);
        let value = self.placed(Placement::Constant, |reader| reader.compound_value(instruction))?;
        let is_specialisable = std::mem::replace(&mut self.code.met_specialisable, outer);
        self.measure(instruction.id, instruction.operands)?;
        Ok(if is_specialisable { Entity::Specialisable(value) } else { Entity::Value(value) })
    }

    /// Works a constant out from others, as a constant or as code.
    fn compound_value(&mut self, instruction: Instruction<'a>) -> Result<Value> {
        let ty = self.value_type(instruction.ty)?;
        let sequel = match instruction.op {
            Spirv::ConstantComposite => Spirv::ConstantCompositeContinuedINTEL,
            Spirv::SpecConstantComposite => Spirv::SpecConstantCompositeContinuedINTEL,
            _ => {
                let value = self.operation(instruction.restated(instruction.get(0)?, instruction.from(1))?, ty)?;
                return value.ok_or_else(|| Error::unsupported("this operation on constants is not supported"));
            }
        };
        let members = self.values(&self.continued(instruction, sequel))?;
        if let TypeKind::Array { element: Type::I8, len } = self.module.types[ty]
            && len == members.len() as u64
            && let Some(bytes) =
                members.iter().map(|&it| Some(self.module.as_u64(it)? as u8)).collect::<Option<Vec<u8>>>()
        {
            return Ok(self.module.bytes(&bytes));
        }
        self.compose(ty, &members)
    }

    /// The code at the start of this function that gives a sampler, or a constant that the host may set.
    pub(super) fn constant_as_code(&mut self, id: Id) -> Result<Value> {
        if let Some(&known) = self.code.made_constants.get(&id) {
            return Ok(known);
        }
        let definition = self.index.definition(id)?;
        let value = self.placed(Placement::Prologue, |reader| match (definition.op, reader.entities[id]) {
            (Spirv::ConstantSampler, _) => reader.make_sampler(definition),
            (op, Entity::Specialisable(default)) if is_scalar_spec_constant(op) => reader.ask_host(id, default),
            _ => reader.compound_value(definition),
        });
        Ok(*self.code.made_constants.entry(id).or_insert(definition.locate(value)?))
    }
}
