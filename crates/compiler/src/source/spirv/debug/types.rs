//! The types of the source.

use spirv::StorageClass;
use throughline_ir::metadata::dwarf::{encoding, flag, tag};
use throughline_ir::metadata::{Field, Kind};
use throughline_ir::{Md, Result};

use super::{Description, flags_of, number};
use crate::source::space;
use crate::source::spirv::index::Set;
use crate::source::spirv::{Entity, Reader, as_metadata};

impl<'a> Reader<'a> {
    fn type_operand(&self, owner: Description, position: usize) -> Result<Md> {
        self.node(owner, position, Kind::is_type)
    }

    fn nodes(&mut self, owner: Description, first: usize, fits: impl Fn(Kind) -> bool) -> Result<Vec<Md>> {
        (first..owner.len()).map(|position| self.node(owner, position, &fits)).collect()
    }

    fn set_numbers(&mut self, node: Md, fields: &[(Field, u64)]) {
        for &(field, number) in fields {
            let number = self.int_field(number);
            self.module.metadata.set(node, field, number);
        }
    }

    fn set_list(&mut self, node: Md, field: Field, elements: &[Md]) {
        let list = self.module.metadata.tuple(elements);
        self.module.metadata.set(node, field, list);
    }

    /// All that does not depend on the sizes of other types.
    pub(super) fn fill_type(&mut self, each: Description<'a>, node: Md) -> Result<()> {
        use number::*;
        let pointer_bits = u64::from(self.module.layout.pointer_bits(space::GLOBAL));
        let (tag, base) = match each.number {
            BASIC => return self.fill_basic(each, node),
            COMPOSITE => return self.fill_composite(each, node),
            MEMBER | INHERITANCE => return self.fill_member(each, node),
            TEMPLATE | TEMPLATE_PARAMETER => return self.fill_template(each, node),
            SIGNATURE => {
                let types = self.nodes(each, 1, Kind::is_type)?;
                self.set_list(node, Field::Types, &types);
                return Ok(());
            }
            SUBRANGE => {
                for (position, field) in [Field::LowerBound, Field::UpperBound, Field::Count].into_iter().enumerate() {
                    let bound = self.bound(each, position)?;
                    let is_redundant =
                        field == Field::Count && !self.module.metadata.get(node, Field::UpperBound).is_null();
                    self.module.metadata.set(node, field, if is_redundant { Md::NULL } else { bound });
                }
                if [Field::Count, Field::UpperBound]
                    .iter()
                    .all(|&field| self.module.metadata.get(node, field).is_null())
                {
                    let unknown = self.module.metadata.int(-1);
                    self.module.metadata.set(node, Field::Count, unknown);
                }
                return Ok(());
            }
            POINTER => {
                let class = u32::try_from(self.number_operand(each, 1)?)
                    .ok()
                    .filter(|&it| StorageClass::from_u32(it).is_some());
                let space = class.and_then(|class| self.space(class).ok());
                let space = space.map_or(Md::NULL, |space| self.module.metadata.int(space.0));
                let bits = self.number_operand(each, 2)?;
                self.module.metadata.set(node, Field::DwarfAddressSpace, space);
                self.set_numbers(node, &[(Field::Size, pointer_bits), (Field::Flags, flags_of(bits & 0x120))]);
                let references = [(0x800, tag::REFERENCE), (0x1000, tag::RVALUE_REFERENCE)];
                (references.into_iter().find(|it| bits & it.0 != 0).map_or(tag::POINTER, |it| it.1), 0)
            }
            QUALIFIER => {
                let tags = [tag::CONST, tag::VOLATILE, tag::RESTRICT, tag::ATOMIC];
                (tags.get(self.number_operand(each, 1)? as usize).copied().unwrap_or(tag::CONST), 0)
            }
            POINTER_TO_MEMBER => {
                let class = self.type_operand(each, 1)?;
                self.module.metadata.set(node, Field::ExtraData, class);
                self.set_numbers(node, &[(Field::Size, pointer_bits)]);
                (if class.is_null() { tag::POINTER } else { tag::PTR_TO_MEMBER }, 0)
            }
            TYPEDEF | ENUM => {
                self.set_place(node, each, 2)?;
                let fields = [(Field::Scope, self.parent(each, 5)?), (Field::Size, self.size_field(each, 6)?)];
                self.set_fields(node, &fields);
                (if each.number == ENUM { tag::ENUMERATION } else { tag::TYPEDEF }, 1)
            }
            ARRAY | VECTOR => (tag::ARRAY, 0),
            _ => return Ok(()),
        };
        let mut base = self.type_operand(each, base)?;
        if base.is_null() && tag == tag::ARRAY {
            // LLVM wants a type for the elements.
            let fields =
                [(Field::Tag, self.int_field(tag::UNSPECIFIED_TYPE)), (Field::Name, self.module.md_string("unknown"))];
            base = self.module.metadata.build(Kind::BasicType, false, &fields);
        }
        self.module.metadata.set(node, Field::BaseType, base);
        self.set_numbers(node, &[(Field::Tag, tag)]);
        Ok(())
    }

    fn fill_basic(&mut self, each: Description, node: Md) -> Result<()> {
        use encoding::*;
        let encodings = [ADDRESS, BOOLEAN, FLOAT, SIGNED, SIGNED_CHAR, UNSIGNED, UNSIGNED_CHAR, 3];
        let fields = [(Field::Name, self.string_field(each, 0)?), (Field::Size, self.size_field(each, 1)?)];
        self.set_fields(node, &fields);
        match encodings.get((self.number_operand(each, 2)? as usize).wrapping_sub(1)) {
            Some(&encoding) => self.set_numbers(node, &[(Field::Encoding, encoding)]),
            None => self.set_numbers(node, &[(Field::Tag, tag::UNSPECIFIED_TYPE)]),
        }
        Ok(())
    }

    fn fill_composite(&mut self, each: Description, node: Md) -> Result<()> {
        self.set_place(node, each, 2)?;
        let tag =
            [tag::CLASS, tag::STRUCTURE].get(self.number_operand(each, 1)? as usize).copied().unwrap_or(tag::UNION);
        let flags = flags_of(self.number_operand(each, 8)?);
        let fields = [
            (Field::Scope, self.parent(each, 5)?),
            (Field::Identifier, self.string_field(each, 6)?),
            (Field::Size, self.size_field(each, 7)?),
        ];
        self.set_fields(node, &fields);
        self.set_numbers(node, &[(Field::Tag, tag), (Field::Flags, flags)]);
        let mut members = Vec::new();
        for position in 9..each.len() {
            let kinds = [number::MEMBER, number::INHERITANCE, number::DECLARATION];
            if self.described(each, position)?.is_some_and(|member| kinds.contains(&member.number)) {
                let member = self.node(each, position, |_| true)?;
                self.module.metadata.set(member, Field::Scope, node);
                members.extend(member.some());
            }
        }
        if flags & flag::FWD_DECL == 0 {
            self.set_list(node, Field::Elements, &members);
        }
        Ok(())
    }

    /// Only `OpenCL.DebugInfo.100` names the struct in its members, but some tools do so in the other sets too.
    fn fill_member(&mut self, each: Description, node: Md) -> Result<()> {
        let (tag, base, offset) = match each.number {
            number::INHERITANCE => (tag::INHERITANCE, each.len().saturating_sub(4), each.len().saturating_sub(3)),
            _ => {
                self.set_place(node, each, 2)?;
                let names_struct = each.set == Set::OpenClDebug
                    || self.described(each, 5)?.is_some_and(|parent| parent.number == number::COMPOSITE);
                (tag::MEMBER, 1, 5 + usize::from(names_struct))
            }
        };
        let fields = [
            (Field::BaseType, self.type_operand(each, base)?),
            (Field::Offset, self.size_field(each, offset)?),
            (Field::Size, self.size_field(each, offset + 1)?),
        ];
        self.set_fields(node, &fields);
        self.set_numbers(node, &[(Field::Tag, tag), (Field::Flags, flags_of(self.number_operand(each, offset + 2)?))]);
        Ok(())
    }

    fn fill_template(&mut self, each: Description, node: Md) -> Result<()> {
        if each.number == number::TEMPLATE {
            let mut parameters =
                self.nodes(each, 1, |it| matches!(it, Kind::TemplateTypeParameter | Kind::TemplateValueParameter))?;
            parameters.retain(|parameter| !parameter.is_null());
            self.set_list(node, Field::TemplateParams, &parameters);
            return Ok(());
        }
        let value = match each.operand(2).map(|id| self.known(id)) {
            Some(Entity::Value(value)) => as_metadata(value),
            _ => Md::NULL,
        };
        let fields = [
            (Field::Name, self.string_field(each, 0)?),
            (Field::Type, self.type_operand(each, 1)?),
            (Field::Value, value),
        ];
        self.set_fields(node, &fields);
        Ok(())
    }

    /// A number, or the variable that holds one.
    fn bound(&mut self, owner: Description, position: usize) -> Result<Md> {
        match self.constant_operand(owner, position)? {
            Some(number) => Ok(self.module.metadata.int((number as i64).max(-1))),
            None => self.node(owner, position, |kind| kind == Kind::LocalVariable),
        }
    }

    /// What needs the size or the sign of another type.
    pub(super) fn finish_type(&mut self, each: Description<'a>, node: Md) -> Result<()> {
        let metadata = &self.module.metadata;
        let base = metadata.get(node, Field::BaseType);
        let base_bits = metadata.type_bits(base);
        match each.number {
            number::ARRAY | number::VECTOR => self.finish_array(each, node, base_bits)?,
            number::ENUM => {
                let is_signed = base.is_null() || metadata.is_signed_type(base);
                let enumerators = (8..each.len()).step_by(2).map(|position| self.enumerator(each, position, is_signed));
                let enumerators: Vec<Md> = enumerators.filter_map(Result::transpose).collect::<Result<_>>()?;
                self.set_list(node, Field::Elements, &enumerators);
                self.set_numbers(node, &[(Field::Flags, flags_of(self.number_operand(each, 7)?))]);
            }
            // The sets have no mark for a bit-field.
            number::MEMBER if metadata.type_encoding(base) != 0 && base_bits > metadata.type_bits(node) => {
                let offset = metadata.uint(node, Field::Offset);
                let flags = metadata.uint(node, Field::Flags) | flag::BIT_FIELD;
                let storage = offset - base_bits.map_or(0, |bits| offset % bits);
                let storage = as_metadata(self.module.int(throughline_ir::Type::I64, storage));
                self.module.metadata.set(node, Field::ExtraData, storage);
                self.set_numbers(node, &[(Field::Flags, flags)]);
            }
            _ => {}
        }
        Ok(())
    }

    fn enumerator(&mut self, owner: Description, position: usize, is_signed: bool) -> Result<Option<Md>> {
        let name = self.string_field(owner, position + 1)?;
        let value = match owner.operand(position).map(|id| self.known(id)) {
            Some(Entity::Value(value)) if is_signed => self.module.as_i64(value).map(i128::from),
            Some(Entity::Value(value)) => self.module.as_u64(value).map(i128::from),
            _ => None,
        };
        Ok(value.map(|value| {
            let fields = [
                (Field::Name, name),
                (Field::Value, self.module.metadata.int(value)),
                (Field::IsUnsigned, self.int_field((!is_signed).into())),
            ];
            self.module.metadata.build(Kind::Enumerator, false, &fields)
        }))
    }

    fn finish_array(&mut self, each: Description<'a>, node: Md, mut bits: Option<u64>) -> Result<()> {
        // After the counts the translator has a lower bound for each, which no set provides for.
        let has_bounds = self.index.is_from_translator() && each.set != Set::Debug200 && each.len() % 2 == 1;
        let count = match each.number {
            number::VECTOR => 1,
            _ => each.len().saturating_sub(1) / if has_bounds { 2 } else { 1 },
        };
        let mut ranges = Vec::new();
        for position in 1..=count {
            let stated = if each.number == number::VECTOR {
                Md::NULL
            } else {
                self.node(each, position, |it| it == Kind::Subrange)?
            };
            let length =
                if each.number == number::VECTOR { self.number_field(each, 1)? } else { self.bound(each, position)? };
            let length = length.some().filter(|&length| self.module.metadata.as_int(length) != Some(0));
            let fields = [(Field::Count, length.unwrap_or_else(|| self.module.metadata.int(-1)))];
            let range = stated.some().unwrap_or_else(|| self.module.metadata.build(Kind::Subrange, false, &fields));
            let length = self
                .module
                .metadata
                .as_int(self.module.metadata.get(range, Field::Count))
                .and_then(|it| u64::try_from(it).ok());
            // Three lanes take the room of four.
            let room = length.map(|length| if each.number == number::VECTOR && length == 3 { 4 } else { length });
            bits = bits.zip(room).and_then(|(bits, room)| bits.checked_mul(room));
            ranges.push(range);
        }
        self.set_list(node, Field::Elements, &ranges);
        self.set_numbers(node, bits.map(|bits| (Field::Size, bits)).as_slice());
        if each.number == number::VECTOR {
            self.set_numbers(node, &[(Field::Flags, flag::VECTOR)]);
        }
        Ok(())
    }
}
