//! Where records and code without a line stand in a shader, so that RenderDoc shows and steps right.
//!
//! It takes each `DebugValue` for a step, and forgets it on leaving the scope that it stands in. So a record stands
//! in its variable's scope, and has no line of its own to jump back to.

use throughline_ir::metadata::dwarf::tag;
use throughline_ir::metadata::{Field, Fragment, split_fragment};
use throughline_ir::{Body, Inst, Md, Op, RecordId, RecordKind, limits};

use super::code::Walk;
use super::expressions::Usage;
use super::homes::Frame;
use super::restate::Correction;
use super::{Debug, Describer};
use crate::spirv::Id;
use crate::spirv::writer::Words;

impl Describer<'_, '_> {
    /// Brings the variables of a frame up to date, unless the walk is in it already.
    fn enter_frame(&mut self, walk: &mut Walk, body: &Body, frame: Frame) {
        if walk.frame.replace(frame) == Some(frame) {
            return;
        }
        self.locate(walk, Md::NULL);
        for correction in walk.restater.as_mut().map(|restater| restater.enter(frame)).unwrap_or_default() {
            let (Correction::End(record) | Correction::Repeat(record)) = correction;
            self.enter_variable_scope(walk, body[record].variable, frame.1);
            match correction {
                Correction::End(_) => self.end_range(walk, body, record),
                Correction::Repeat(_) => {
                    let outcome = self.record(walk, body, record);
                    if self.module.is_pointee(body[record].variable) {
                        walk.outcomes.push((record, outcome));
                    }
                }
            }
        }
    }

    fn enter_variable_scope(&mut self, walk: &mut Walk, variable: Md, call: Md) {
        let scope = self.metadata.get(variable, Field::Scope);
        walk.scopes_with_records.insert(scope, call);
        self.enter_scope_of(walk, [scope, call]);
    }

    /// RenderDoc drops a value where the text last leaves the scope of its record, though an inner scope may go on.
    fn prolong_scopes(&mut self, walk: &mut Walk) {
        for (scope, call) in std::mem::take(&mut walk.scopes_with_records) {
            self.enter_scope_of(walk, [scope, call]);
        }
    }

    fn enter_scope_of(&mut self, walk: &mut Walk, [scope, call]: [Md; 2]) {
        let scope = (self.scope(scope), self.inlined_at(call));
        self.enter_scope(walk, scope);
        walk.forget_location();
    }

    /// Writes a record that stands before `next`. One for another frame than the code around it would make a step
    /// there, so it waits until the code is in that frame. Those come from stores through pointers.
    pub(super) fn shader_record(&mut self, walk: &mut Walk, body: &Body, id: RecordId, next: Inst) {
        let own = self.homes.frame(self.metadata, body[id].location);
        let is_away = walk.frame != Some(own) && body[id].kind != RecordKind::Declare;
        let is_of_pointee = is_away && self.module.is_pointee(body[id].variable);
        let waits = is_of_pointee || (is_away && self.is_piece_of_caller(body, id, own, next));
        if let Some(restater) = walk.restater.as_mut().filter(|_| waits) {
            restater.defer(id);
            if !is_of_pointee {
                let before = walk.output.checkpoint();
                let outcome = self.record(walk, body, id);
                walk.output.undo(before);
                walk.outcomes.push((id, outcome));
            }
            return;
        }
        self.enter_frame(walk, body, own);
        self.enter_variable_scope(walk, body[id].variable, own.1);
        if let Some(restater) = &mut walk.restater {
            let cut = restater.cut_by(id);
            restater.pass(id);
            cut.into_iter().for_each(|old| self.end_range(walk, body, old));
        }
        let outcome = self.record(walk, body, id);
        walk.outcomes.push((id, outcome));
    }

    /// Whether a record is about part of a variable in the frame `own`, which has called the code of `next`.
    fn is_piece_of_caller(&mut self, body: &Body, id: RecordId, own: Frame, next: Inst) -> bool {
        let metadata = self.metadata;
        let caller = |&location: &Md| metadata.get(location, Field::InlinedAt).some();
        let calls = std::iter::successors(caller(&body[next].source.location), caller);
        split_fragment(metadata.operations(body[id].expression)).1.is_some()
            && calls.take(limits::NESTING).any(|call| self.homes.frame(metadata, call) == own)
    }

    /// Code without a line stays in the scope of its neighbours: a step there would leave an inlined call.
    pub(super) fn locate_shader_code(&mut self, walk: &mut Walk, body: &Body, inst: Inst) {
        let metadata = self.metadata;
        let with_line = |inst: Inst| Some(body[inst].source.location).filter(|&at| metadata.uint(at, Field::Line) != 0);
        let own = with_line(inst);
        let is_first = !std::mem::replace(&mut walk.has_code, true);
        let ahead = || std::iter::successors(Some(inst), |&inst| body.next(inst)).find_map(with_line);
        walk.neighbour = own.or_else(|| is_first.then(ahead).flatten()).unwrap_or(walk.neighbour);
        let neighbour = walk.neighbour;
        let (scope, frame) = match neighbour.some() {
            Some(location) => (metadata.get(location, Field::Scope), self.homes.frame(metadata, location)),
            None => (walk.subprogram, (walk.subprogram, Md::NULL)),
        };
        self.enter_frame(walk, body, frame);
        if body.next(inst).is_none() && body.next_block(body.block_of(inst)).is_none() {
            self.prolong_scopes(walk);
        }
        self.locate(walk, own.unwrap_or_default());
        if own.is_none() {
            self.enter_scope_of(walk, [scope, frame.1]);
        }
        if let (Op::Store(_), Some(restater)) = (body[inst].op, &mut walk.restater)
            && restater.note_store(body, body.operand(inst, 1))
        {
            walk.frame = None;
        }
    }

    /// Says that what a record describes is unavailable.
    pub(super) fn end_range(&mut self, walk: &mut Walk, body: &Body, id: RecordId) {
        let node = body[id].variable;
        let ending = self.expression(body[id].expression, Usage::Ending);
        let first = [self.local_variable(node), self.unavailable(), ending.id.unwrap_or_default()];
        // Without indexes, all of the variable ends.
        for indexes in self.ended_members(node, ending.fragment).unwrap_or_else(|| vec![Vec::new()]) {
            let operands: Words = first.into_iter().chain(indexes).collect();
            self.put(walk, Debug::Value, &operands);
        }
    }

    /// The indexes of each member that a piece overlaps, in a shader. Padding overlaps none.
    fn ended_members(&mut self, variable: Md, piece: Option<Fragment>) -> Option<Vec<Vec<Id>>> {
        let piece = piece.filter(|_| self.emitter.is_shader)?;
        let metadata = self.metadata;
        let ty = metadata.underlying_type(metadata.get(variable, Field::Type));
        let member = |member: Md| {
            Some(Fragment { offset: metadata.uint(member, Field::Offset), bits: metadata.type_bits(member)? })
        };
        let mut places = match self.indexes(variable, piece) {
            Some(_) => vec![piece],
            // A variable in pieces has been given a type with no nested members.
            None if metadata.uint(ty, Field::Tag) == tag::STRUCTURE => {
                metadata.placed_members(ty).map(member).collect::<Option<_>>()?
            }
            None => metadata.leaves(ty, &self.module.strings)?.iter().map(|leaf| leaf.place).collect(),
        };
        places.retain(|place| place.overlaps(piece));
        let words = |place| Some(self.indexes(variable, place)?.into_iter().map(|index| self.word(index)).collect());
        places.into_iter().map(words).collect()
    }
}
