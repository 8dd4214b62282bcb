//! Structs, unions and classes, and templates of them.
//!
//! In the OpenCL dialect a struct comes before its members, which settles recursive types. In the
//! other nothing may refer forward, so a pointer back into a struct leads to a stub of the same name.

use throughline_ir::Md;
use throughline_ir::metadata::dwarf::{flag, tag};
use throughline_ir::metadata::{Field, Kind};

use super::types::LONGEST_LIST;
use super::{Debug, Describer, IN_PROGRESS, UNKNOWN, flags};
use crate::spirv::Id;
use crate::spirv::writer::Words;

impl<'a> Describer<'_, 'a> {
    pub(super) fn class_name(&mut self, node: Md) -> Id {
        let borrowed = self.types.borrowed_names.get(&node).copied();
        self.string(borrowed.unwrap_or(self.metadata.string(node, Field::Name)))
    }

    /// The members and base classes that lie at a fixed place in an object, in order.
    pub(super) fn members(&self, class: Md) -> impl Iterator<Item = Md> + use<'a> {
        let metadata = self.metadata;
        let fits_a_word = move |member: Md, field: Field| {
            let value = metadata.get(member, field);
            value.is_null() || metadata.as_int(value).is_some_and(|value| u32::try_from(value).is_ok())
        };
        // OpenCL's dialect cannot mark a bit-field, and gdb would show all the bytes around one as its value.
        let has_bit_fields = self.is_non_semantic;
        let is_described = move |&member: &Md| {
            (has_bit_fields || metadata.uint(member, Field::Flags) & flag::BIT_FIELD == 0)
                && fits_a_word(member, Field::Offset)
                && fits_a_word(member, Field::Size)
        };
        metadata.placed_members(class).filter(is_described).take(LONGEST_LIST)
    }

    /// The static members that are constants. The others are global variables.
    fn constant_members(&mut self, class: Md) -> Vec<(Md, Id)> {
        let metadata = self.metadata;
        let elements = if self.emitter.is_shader { &[] } else { metadata.list(class, Field::Elements) };
        let with_value = |&member: &Md| {
            let is_static = metadata.uint(member, Field::Flags) & flag::STATIC_MEMBER != 0;
            let value = metadata.get(member, Field::ExtraData).as_value().filter(|_| is_static)?;
            let bits = u64::try_from(self.module.as_bits(value)?).ok()?;
            Some((member, self.bits_of_type(bits, metadata.get(member, Field::BaseType))?))
        };
        elements.iter().filter_map(with_value).take(LONGEST_LIST).collect()
    }

    /// The operands of a struct, up to its members.
    fn class_header(&mut self, node: Md, parent: Id, bits: Option<u32>) -> Words {
        let kind = match self.metadata.uint(node, Field::Tag) {
            tag::CLASS => 0,
            tag::STRUCTURE => 1,
            _ => 2,
        };
        let flags = self.flags(node) | if bits.is_none() { flags::FORWARD } else { 0 };
        let first = [self.class_name(node), self.literal(kind)];
        let mut operands = self.with_position(&first, node);
        operands.extend([
            parent,
            self.string_field(node, Field::Identifier),
            self.word(bits.unwrap_or(UNKNOWN)),
            self.literal(flags),
        ]);
        operands
    }

    /// A declaration of a struct that cannot be referred to yet. Debuggers find the rest by name.
    pub(super) fn stub(&mut self, node: Md) -> Id {
        self.types.leads_to_stub = true;
        let stub = self.types.stubs.get(&node).copied().unwrap_or_else(|| {
            let scope = self.metadata.get(node, Field::Scope);
            let parent = if self.metadata.is(scope, Kind::Namespace) { self.scope(scope) } else { self.unit };
            let operands = self.class_header(node, parent, None);
            self.add(Debug::TypeComposite, &operands)
        });
        *self.types.stubs.entry(node).or_insert(stub)
    }

    pub(super) fn class(&mut self, node: Md) -> Id {
        self.remember(node, IN_PROGRESS);
        let leads_to_stub = self.types.leads_to_stub;
        let parent = self.parent(node);
        let bits = self.bits(node);
        let mut operands = self.class_header(node, parent, bits);
        let id = self.emitter.writer.new_id();
        let constants = self.constant_members(node).into_iter().map(|(member, value)| (member, Some(value)));
        let members = self.members(node).map(|member| (member, None)).chain(constants);
        let members: Vec<_> = members.map(|(member, value)| (member, self.emitter.writer.new_id(), value)).collect();
        operands.extend(members.iter().map(|member| member.1));
        if !self.is_non_semantic {
            self.add_as(id, Debug::TypeComposite, &operands);
            self.remember(node, id);
        }
        for &(member, member_id, value) in &members {
            self.member(member, member_id, id, value);
        }
        if self.is_non_semantic {
            self.add_as(id, Debug::TypeComposite, &operands);
            self.remember(node, id);
        }
        self.template(node, id);
        // A method is not listed among the members. It names its class instead.
        for &method in self.metadata.list(node, Field::Elements) {
            self.subprogram(method);
        }
        self.types.leads_to_stub = leads_to_stub;
        id
    }

    fn member(&mut self, node: Md, id: Id, class: Id, value: Option<Id>) {
        let metadata = self.metadata;
        let base = self.metadata.get(node, Field::BaseType);
        let ty = self.type_field(node, Field::BaseType);
        let bits = metadata.type_bits(node).and_then(|bits| u32::try_from(bits).ok()).unwrap_or(UNKNOWN);
        let place =
            [self.word(metadata.uint(node, Field::Offset) as u32), self.word(bits), self.literal(self.flags(node))];
        let is_base = metadata.uint(node, Field::Tag) == tag::INHERITANCE;
        let is_struct =
            |ty: Md| matches!(metadata.uint(metadata.underlying_type(ty), Field::Tag), tag::CLASS | tag::STRUCTURE);
        // The validator rejects every base class in the other dialect, so there it is a member.
        if is_base
            && !self.is_non_semantic
            && is_struct(base)
            && is_struct(metadata.get(node, Field::Scope))
            && let Some(base) = self.ty(metadata.underlying_type(base))
        {
            self.add_as(id, Debug::TypeInheritance, &[class, base, place[0], place[1], place[2]]);
            return;
        }
        // gdb looks for an inherited member inside one that has no name.
        let name = self.string_field(if is_base && self.emitter.is_shader { base } else { node }, Field::Name);
        let mut operands = self.with_position(&[name, ty], node);
        operands.extend((!self.is_non_semantic).then_some(class));
        operands.extend(place.into_iter().chain(value));
        self.add_as(id, Debug::TypeMember, &operands);
    }

    /// Says which template a class or a function, whose description is `target`, is an instance of.
    pub(super) fn template(&mut self, node: Md, target: Id) {
        let metadata = self.metadata;
        let mut operands = Words::from_slice(&[target]);
        for &param in metadata.list(node, Field::TemplateParams).iter().take(LONGEST_LIST) {
            let ty = metadata.get(param, Field::Type);
            let value = match metadata.kind(param) {
                Some(Kind::TemplateTypeParameter) => Some(self.none()),
                // Packs and templates as parameters are left out: readers disagree on their numbers.
                Some(Kind::TemplateValueParameter) => {
                    metadata.get(param, Field::Value).as_value().and_then(|value| self.number_of_type(value, ty))
                }
                _ => None,
            };
            if let Some(value) = value {
                let first = [self.string_field(param, Field::Name), self.type_field(param, Field::Type), value];
                let parameter = self.with_position(&first, node);
                operands.push(self.add(Debug::TypeTemplateParameter, &parameter));
            }
        }
        if operands.len() > 1 {
            self.add(Debug::TypeTemplate, &operands);
        }
    }
}
