//! Decorations. Those that LLVM has no words for are kept as `!spirv.Decorations`, so that none is lost.

use rspirv::dr::Operand;
use rspirv::grammar::OperandKind;
use smallvec::SmallVec;
use spirv::{Decoration, FPFastMathMode as Mode, FunctionParameterAttribute as Attribute, Op as Spirv};
use throughline_ir::metadata::Attachments;
use throughline_ir::{Align, AttributeList, AttributeValue, BinaryOp, Error, Flags, Inst, Md, Op, Result, Slot, Type};

use super::binary::{Id, Instruction};
use super::{Entity, Reader, as_metadata};
use crate::source::audit::is_hinting_decoration;

/// Whether the code that reads the decorated thing acts on it. An alias scope is a promise that is dropped.
fn is_consumed(kind: Decoration) -> bool {
    use Decoration::*;
    matches!(
        kind,
        LinkageAttributes
            | Alignment
            | AlignmentId
            | Constant
            | BuiltIn
            | FuncParamAttr
            | MaxByteOffset
            | MaxByteOffsetId
            | FPRoundingMode
            | SaturatedConversion
            | NoSignedWrap
            | NoUnsignedWrap
            | FPFastMathMode
            | AliasScopeINTEL
            | NoAliasINTEL
            | FPMaxErrorDecorationINTEL
    )
}

fn math_flags(bits: u32) -> Flags {
    let meanings = [
        (Mode::NOT_NAN, Flags::NNAN),
        (Mode::NOT_INF, Flags::NINF),
        (Mode::NSZ, Flags::NSZ),
        (Mode::ALLOW_RECIP, Flags::ARCP),
        (Mode::FAST, Flags::FAST),
        (Mode::ALLOW_CONTRACT, Flags::CONTRACT),
        (Mode::ALLOW_REASSOC, Flags::REASSOC),
    ];
    meanings.into_iter().filter(|meaning| bits & meaning.0.bits() != 0).map(|meaning| meaning.1).collect()
}

impl Reader<'_> {
    /// The first operand of a decoration that has a form with a literal and one with an id.
    fn decoration_number(&mut self, id: Id, literal: Decoration, by_id: Decoration) -> Result<Option<u64>> {
        match self.index.decoration_word(id, by_id)? {
            // One that the host may change promises nothing.
            Some(constant) if matches!(self.global(constant)?, Entity::Specialisable(_)) => Ok(None),
            Some(constant) => self.number(constant).map(Some),
            None => Ok(self.index.decoration_word(id, literal)?.map(u64::from)),
        }
    }

    pub(super) fn alignment(&mut self, id: Id) -> Result<Align> {
        Ok(self
            .decoration_number(id, Decoration::Alignment, Decoration::AlignmentId)?
            .map_or(Align::UNSTATED, Align::new))
    }

    /// The number of a decoration or a mode, and then its operands, which `kind` has the grammar of.
    pub(super) fn spelled_out(&mut self, instruction: Instruction, kind: Option<Operand>) -> Result<SmallVec<[Md; 4]>> {
        let syntax = kind.map(|kind| kind.additional_operands()).unwrap_or_default();
        let mut elements: SmallVec<[Md; 4]> = [self.module.md_i32(instruction.get(0)?)].into_iter().collect();
        let mut position = 1;
        while let Some(&word) = instruction.operands.get(position) {
            let element = match syntax.get(elements.len() - 1).map(|operand| operand.kind) {
                Some(OperandKind::LiteralString) => {
                    let text = self.string(instruction, position)?;
                    position += self.module.strings[text].len() / 4;
                    Md::string(text)
                }
                Some(OperandKind::IdRef | OperandKind::IdScope) => match self.global(word)? {
                    // An undefined value stands for its type.
                    Entity::Type(_) => self.value_type(word).map(|ty| as_metadata(self.module.poison(ty)))?,
                    _ => as_metadata(self.constant(word)?),
                },
                _ => self.module.md_i32(word),
            };
            elements.push(element);
            position += 1;
        }
        Ok(elements)
    }

    /// The list of the decorations that nothing else acts on, or null.
    pub(super) fn other_decorations(&mut self, id: Id) -> Result<Md> {
        let mut nodes = SmallVec::<[Md; 4]>::new();
        for decoration in self.index.decorations(id) {
            let kind = Decoration::from_u32(decoration.operands[0]);
            if !kind.is_some_and(is_consumed) {
                let elements = decoration.locate(self.spelled_out(decoration, kind.map(Operand::from)))?;
                nodes.push(self.module.metadata.tuple(&elements));
            }
        }
        nodes.reverse();
        Ok(if nodes.is_empty() { Md::NULL } else { self.module.metadata.tuple(&nodes) })
    }

    pub(super) fn with_other_decorations(&mut self, attachments: Attachments, id: Id) -> Result<Attachments> {
        let list = self.other_decorations(id)?;
        Ok(list.some().map_or(attachments, |list| self.module.with_attachment(attachments, "spirv.Decorations", list)))
    }

    /// Gives `inst`, which has the value of `id`, what the decorations of that say.
    pub(super) fn decorate_instruction(&mut self, inst: Inst, id: Id) -> Result<()> {
        use BinaryOp::*;
        let data = self.code.draft[inst];
        let is_float = match data.op {
            Op::Binary(_) | Op::FNeg | Op::Call { .. } => self.module.types.float_kind(data.ty).is_some(),
            op => matches!(op, Op::FCmp(_)),
        };
        let may_wrap = matches!(data.op, Op::Binary(Add | Sub | Mul | Shl));
        let mut flags = data.flags;
        let mut attachments = self.with_other_decorations(data.attachments, id)?;
        for decoration in self.index.decorations(id) {
            match Decoration::from_u32(decoration.operands[0]) {
                Some(Decoration::NoSignedWrap) if may_wrap => flags |= Flags::NSW,
                Some(Decoration::NoUnsignedWrap) if may_wrap => flags |= Flags::NUW,
                Some(Decoration::FPFastMathMode) if is_float => flags |= math_flags(decoration.get(1)?),
                Some(Decoration::FPMaxErrorDecorationINTEL) if is_float => {
                    attachments = self.with_error_bound(attachments, f32::from_bits(decoration.get(1)?));
                }
                _ => {}
            }
        }
        let data = self.code.draft.data_mut(inst);
        data.flags = flags;
        data.attachments = attachments;
        Ok(())
    }

    /// Says how many units in the last place a result may be off. Without that it is rounded correctly.
    pub(super) fn with_error_bound(&mut self, attachments: Attachments, units: f32) -> Attachments {
        let bound = as_metadata(self.module.float(Type::F32, units.into()));
        let node = (units.is_finite() && units > 0.0).then(|| self.module.metadata.tuple(&[bound]));
        self.module.with_attachment(attachments, "fpmath", node.unwrap_or_default())
    }

    /// Adds the attributes of a parameter, or of the result of a function. `ty` is the id of its type.
    pub(super) fn parameter_attributes(
        &mut self,
        mut list: AttributeList,
        slot: Slot,
        id: Id,
        ty: Id,
    ) -> Result<AttributeList> {
        let pointee = self.pointee_id(ty)?;
        let ty = self.ty(ty)?;
        let is_pointer = self.module.types.is_pointer(ty) && slot != Slot::Result;
        let is_integer = matches!(self.module.types[ty], throughline_ir::TypeKind::Int(_));
        for decoration in self.index.decorations(id).filter(|it| it.operands[0] == Decoration::FuncParamAttr as u32) {
            let attribute = Attribute::from_u32(decoration.locate(decoration.get(1))?);
            let (name, rival) = match attribute {
                Some(Attribute::Zext) if is_integer => ("zeroext", "signext"),
                Some(Attribute::Sext) if is_integer => ("signext", "zeroext"),
                Some(Attribute::ByVal) if is_pointer => ("byval", "sret"),
                Some(Attribute::Sret) if is_pointer && slot.position() < Slot::Param(2).position() => ("sret", "byval"),
                Some(Attribute::NoAlias) if is_pointer => ("noalias", ""),
                Some(Attribute::NoCapture) if is_pointer => ("nocapture", ""),
                Some(Attribute::NoWrite) if is_pointer => ("readonly", "readnone"),
                Some(Attribute::NoReadWrite) if is_pointer => ("readnone", "readonly"),
                _ => continue,
            };
            let value = match (name, pointee) {
                ("byval" | "sret", Some(pointee)) => AttributeValue::Type(self.value_type(pointee)?),
                ("byval", None) => return Err(Error::unsupported("`ByVal` on an untyped pointer is not supported")),
                ("sret", None) => continue,
                _ => AttributeValue::Flag,
            };
            if !self.module.has_attribute(list, slot, rival) {
                list = self.module.with_attribute(list, slot, name, Some(value));
            }
        }
        if is_pointer && self.index.decorations(id).next().is_some() {
            let align = self.alignment(id)?.bytes();
            let bytes = self.decoration_number(id, Decoration::MaxByteOffset, Decoration::MaxByteOffsetId)?;
            for (name, number) in [("align", align), ("dereferenceable", bytes.filter(|&bytes| bytes != 0))] {
                list = self.module.with_attribute(list, slot, name, number.map(AttributeValue::Int));
            }
        }
        Ok(list)
    }

    /// A struct's members lie where OpenCL puts them, and LLVM has no place for anything about one.
    pub(super) fn check_member_decorations(&self) -> Result<()> {
        let own = [Spirv::MemberDecorate, Spirv::MemberDecorateString].into_iter().flat_map(|op| self.index.each(op));
        let own = own.map(|decoration| (decoration, decoration.operands.get(2).copied()));
        let grouped = self.index.each(Spirv::GroupMemberDecorate).flat_map(|group| {
            let members = group.operands.first().into_iter().flat_map(|&group| self.index.decorations(group));
            members.take(64).map(move |member| (group, Some(member.operands[0])))
        });
        for (decoration, kind) in own.chain(grouped) {
            let kind = kind.and_then(Decoration::from_u32);
            if !kind.is_some_and(is_hinting_decoration) {
                let name = kind.map_or("an unknown decoration".to_owned(), |kind| format!("`{kind:?}`"));
                return decoration.locate(Err(Error::unsupported(format!("{name} on a member is not supported"))));
            }
        }
        Ok(())
    }
}
