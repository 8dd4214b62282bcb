//! Local and global variables.

use smallvec::SmallVec;
use throughline_ir::Md;
use throughline_ir::metadata::dwarf::{op, tag};
use throughline_ir::metadata::{Field, Fragment, Kind, without_address_space};

use super::{Debug, Describer, flags};
use crate::spirv::Id;

impl Describer<'_, '_> {
    #[inline]
    pub(super) fn local_variable(&mut self, node: Md) -> Id {
        if self.known(node) != 0 { self.known(node) } else { self.new_local_variable(node) }
    }

    fn new_local_variable(&mut self, node: Md) -> Id {
        let first = [self.string_field(node, Field::Name), self.type_field(node, Field::Type)];
        let mut operands = self.with_position(&first, node);
        operands.push(self.parent(node));
        operands.push(self.literal(self.flags(node) | flags::LOCAL));
        if let Ok(number @ 1..) = u32::try_from(self.metadata.uint(node, Field::Arg)) {
            operands.push(self.argument_number(number));
        }
        let id = self.add(Debug::LocalVariable, &operands);
        self.remember(node, id)
    }

    /// Describes the variables that a function lists, so that one without a record still shows, as
    /// unavailable.
    pub(super) fn retained_variables(&mut self, subprogram: Md) {
        for &node in self.metadata.list(subprogram, Field::RetainedNodes) {
            if self.metadata.is(node, Kind::LocalVariable) {
                self.local_variable(node);
            }
        }
    }

    /// Describes the globals that have been written.
    pub(super) fn global_variables(&mut self) {
        let module = self.module;
        for &global in module.globals().iter().filter(|&&global| module[global].is_variable()) {
            let id = Some(self.emitter.globals[global].id).filter(|&id| id != 0);
            for attachment in self.metadata.attachments[module[global].attachments].iter().filter(|_| id.is_some()) {
                self.global_variable(attachment.node, id);
            }
        }
    }

    /// `binding` is a `DIGlobalVariableExpression`, and `storage` the variable that it is attached to.
    pub(super) fn global_variable(&mut self, binding: Md, storage: Option<Id>) {
        let metadata = self.metadata;
        let node = self.metadata.get(binding, Field::Var);
        if !metadata.is(node, Kind::GlobalVariable) || self.known(node) != 0 {
            return;
        }
        let expression = metadata.get(binding, Field::Expr);
        let steps: SmallVec<[&[u64]; 4]> =
            without_address_space(metadata.operations(expression)).map(|step| step.words).collect();
        let place = match steps[..] {
            [] if !metadata.is(expression, Kind::Unknown) => storage,
            [&[op::CONSTU | op::CONSTS, value], &[op::STACK_VALUE]] => {
                self.bits_of_type(value, metadata.get(node, Field::Type))
            }
            _ => None,
        };
        self.placed_globals.extend(place.map(|_| node));
        let first = [self.string_field(node, Field::Name), self.type_field(node, Field::Type)];
        let mut operands = self.with_position(&first, node);
        let is_local = metadata.uint(node, Field::IsLocal) != 0;
        let is_defined = metadata.as_int(metadata.get(node, Field::IsDefinition)) != Some(0);
        let flags = if is_local { flags::LOCAL } else { 0 } | if is_defined { flags::DEFINITION } else { 0 };
        operands.extend([
            self.parent(node),
            self.string_field(node, Field::LinkageName),
            place.unwrap_or_else(|| self.none()),
            self.literal(flags),
        ]);
        let id = self.add(Debug::GlobalVariable, &operands);
        self.remember(node, id);
    }

    /// The indexes that lead to the member, element or lane that is exactly `fragment` of a variable.
    /// They go as deep as they can, since a debugger shows only scalars and vectors.
    pub(super) fn indexes(&mut self, variable: Md, fragment: Fragment) -> Option<SmallVec<[u32; 4]>> {
        let metadata = self.metadata;
        let mut ty = metadata.underlying_type(metadata.get(variable, Field::Type));
        let mut offset = fragment.offset;
        let mut indexes = SmallVec::new();
        for _ in 0..throughline_ir::limits::NESTING {
            let is_whole = offset == 0 && metadata.type_bits(ty) == Some(fragment.bits);
            let inner = match metadata.uint(ty, Field::Tag) {
                tag::CLASS | tag::STRUCTURE => self.member_holding(ty, offset, fragment.bits),
                tag::ARRAY if !is_whole => self.element_holding(ty, offset),
                _ => None,
            };
            match inner {
                Some((path, inner, start)) => {
                    indexes.extend(path);
                    ty = metadata.underlying_type(inner);
                    offset -= start;
                }
                None => return (is_whole && (indexes.len() < 2 || !self.emitter.is_shader)).then_some(indexes),
            }
        }
        None
    }

    /// The index, the type and the offset of the member that holds these bits.
    fn member_holding(&mut self, class: Md, offset: u64, bits: u64) -> Option<(SmallVec<[u32; 4]>, Md, u64)> {
        let metadata = self.metadata;
        let placed = self.members(class);
        let start = |member: Md| metadata.uint(member, Field::Offset);
        let members = self.types.members_by_end.entry(class).or_insert_with(|| {
            let end = |member: Md| {
                metadata.type_bits(member).map_or(start(member), |bits| start(member).saturating_add(bits))
            };
            let mut members: Vec<_> = placed.zip(0..).map(|(member, index)| (end(member), index, member)).collect();
            members.sort_unstable();
            members
        });
        let &(_, index, member) =
            members.get(members.partition_point(|member| member.0 < offset.saturating_add(bits)))?;
        (start(member) <= offset)
            .then(|| (SmallVec::from_slice(&[index]), metadata.get(member, Field::BaseType), start(member)))
    }

    /// The same for an element, which has an index for each dimension.
    fn element_holding(&self, array: Md, offset: u64) -> Option<(SmallVec<[u32; 4]>, Md, u64)> {
        let element = self.metadata.get(array, Field::BaseType);
        let bits = self.metadata.type_bits(element)?;
        let mut path = self.lengths(array).collect::<Option<SmallVec<[u32; 4]>>>()?;
        let mut position = offset / bits;
        for index in path.iter_mut().rev() {
            let length = u64::from(*index);
            *index = (position % length) as u32;
            position /= length;
        }
        (position == 0).then_some((path, element, offset - offset % bits))
    }
}
