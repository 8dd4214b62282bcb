//! The lines, scopes and variable records inside a function.

use rustc_hash::FxHashMap;
use spirv::Op as Spirv;
use throughline_ir::metadata::dwarf::op;
use throughline_ir::metadata::{Field, Kind, operations};
use throughline_ir::{GlobalId, Md, RecordKind, Result, Type};

use super::{Debug, Description, number};
use crate::source::spirv::binary::{Id, Instruction};
use crate::source::spirv::code::Placement;
use crate::source::spirv::index::Set;
use crate::source::spirv::{Entity, Reader};

/// Where in the source the next instruction is.
#[derive(Default)]
pub(super) struct Position {
    function: Option<(Id, GlobalId)>,
    subprogram: Md,
    /// Null for the function's own.
    scope: Md,
    inlined_at: Md,
    /// The file, the line and the column.
    line: Option<(Md, u32, u32)>,
    /// The last path that a line named, and its file.
    named_file: Option<(Id, Md)>,
    /// The node for all that, once it is needed.
    location: Option<Md>,
    /// The last scope that was in the file of its line, and that file.
    settled: (Md, Md),
    /// What stands for a scope in another file than its own.
    moved_scopes: FxHashMap<(Md, Md), Md>,
}

impl Debug {
    /// A line and a scope hold until the end of their block.
    pub fn end_block(&mut self) {
        self.code.set_scope(Md::NULL, Md::NULL);
        self.code.line = None;
    }

    pub fn last_location(&self) -> Md {
        self.code.location.unwrap_or_default()
    }
}

impl Position {
    fn set_scope(&mut self, scope: Md, inlined_at: Md) {
        self.scope = scope;
        self.inlined_at = inlined_at;
        self.location = None;
    }

    fn set_line(&mut self, line: Option<(Md, u32, u32)>) {
        if self.line != line {
            self.line = line;
            self.location = None;
        }
    }
}

impl<'a> Reader<'a> {
    pub(in crate::source::spirv) fn start_debug_function(&mut self, id: Id, function: GlobalId) {
        self.debug.end_block();
        self.debug.code.function = Some((id, function));
        self.debug.code.subprogram = Md::NULL;
        self.adopt_subprogram();
    }

    /// Takes the subprogram that has been said to be this function's, if it has none yet.
    fn adopt_subprogram(&mut self) {
        let Some((id, function)) = self.debug.code.function.filter(|_| self.debug.code.subprogram.is_null()) else {
            return;
        };
        if let Some(&subprogram) = self.debug.subprograms.get(&id) {
            self.debug.code.subprogram = subprogram;
            self.debug.code.location = None;
            self.module[function].attachments =
                self.module.with_attachment(self.module[function].attachments, "dbg", subprogram);
        }
    }

    /// Null for an instruction on no line, unless it `must` have a location, as a call must.
    #[inline]
    pub(in crate::source::spirv) fn location(&mut self, must: bool) -> Result<Md> {
        let position = &self.debug.code;
        match position.location {
            _ if position.subprogram.is_null() || (position.line.is_none() && !must) => Ok(Md::NULL),
            Some(known) => Ok(known),
            None => {
                let location = self.new_location(position.scope.some().unwrap_or(position.subprogram));
                Ok(*self.debug.code.location.insert(location))
            }
        }
    }

    fn new_location(&mut self, mut scope: Md) -> Md {
        let metadata = &mut self.module.metadata;
        let position = &mut self.debug.code;
        let (file, line, column) = position.line.unwrap_or_default();
        if position.settled == (scope, file) {
            // Most lines are in the scope and the file of the last.
        } else if file.is_null() || file == metadata.get(scope, Field::File) {
            position.settled = (scope, file);
        } else {
            let fields = [(Field::Scope, scope), (Field::File, file)];
            scope = *position
                .moved_scopes
                .entry((scope, file))
                .or_insert_with(|| metadata.build(Kind::LexicalBlockFile, false, &fields));
        }
        metadata.location(line, if column > 0xFFFF { 0 } else { column }, scope, position.inlined_at)
    }

    /// A file by its `DebugSource`, or by the string of its path.
    #[inline(always)]
    fn file(&mut self, id: Id) -> Result<Md> {
        match (self.entities[id], self.debug.code.named_file) {
            (_, Some((known, file))) if known == id => Ok(file),
            (Entity::Node(node), _) if node.is_null() || self.module.metadata.is(node, Kind::File) => Ok(node),
            _ => self.file_named(id),
        }
    }

    fn file_named(&mut self, path: Id) -> Result<Md> {
        let file = self.text(path).map(|path| self.file_at(path))?;
        Ok(self.debug.code.named_file.insert((path, file)).1)
    }

    pub(in crate::source::spirv) fn plain_line(&mut self, instruction: Instruction) -> Result<()> {
        if instruction.op == Spirv::NoLine {
            self.debug.code.set_line(None);
            return Ok(());
        }
        let [file, line, column] = instruction.first()?;
        let file = self.file(file)?;
        self.debug.code.set_line(Some((file, line, column)));
        // A module with nothing but lines still needs a function for them to be in.
        if let Some((id, function)) = self.debug.code.function
            && self.debug.code.subprogram.is_null()
            && self.debug.owners.is_empty()
        {
            let subprogram = self.plain_subprogram(self.module[function].name, file, line);
            self.debug.subprograms.insert(id, subprogram);
            self.adopt_subprogram();
        }
        Ok(())
    }

    #[inline(always)]
    pub(in crate::source::spirv) fn debug_instruction(&mut self, instruction: Instruction<'a>, set: Set) -> Result<()> {
        let Some(each) = self.description_in(instruction, set)? else { return Ok(()) };
        match each.number {
            number::LINE => {
                let file = self.file(each.instruction.get(0)?)?;
                let line = (file, self.number_operand(each, 1)? as u32, self.number_operand(each, 3)? as u32);
                self.debug.code.set_line(Some(line));
            }
            number::NO_LINE => self.debug.code.set_line(None),
            number::SCOPE => {
                let scope = self.node(each, 0, Kind::is_local_scope)?;
                let inlined_at = self.node(each, 1, |kind| kind == Kind::Location)?;
                self.debug.code.set_scope(scope, if scope.is_null() { Md::NULL } else { inlined_at });
            }
            number::NO_SCOPE => self.debug.code.set_scope(Md::NULL, Md::NULL),
            number::DEFINITION => {
                self.define_subprogram(each)?;
                self.adopt_subprogram();
            }
            number::DECLARE | number::VALUE => self.record(each)?,
            // Some tools describe a thing where they first need it.
            number::SOURCE => self.read_sources(&[each])?,
            _ => self.read_descriptions(&[each])?,
        }
        Ok(())
    }

    #[inline(never)]
    fn record(&mut self, each: Description) -> Result<()> {
        let [_, value, _] = each.instruction.first()?;
        let variable = self.node(each, 0, |kind| kind == Kind::LocalVariable)?;
        let expression = self.node(each, 2, |kind| kind == Kind::Expression)?;
        let Placement::Block(block) = self.code.placement else { return Ok(()) };
        if variable.is_null() || self.debug.code.subprogram.is_null() {
            return Ok(());
        }
        let kind = if each.number == number::DECLARE { RecordKind::Declare } else { RecordKind::Value };
        // Indexes name a part of the variable. Only shaders have them.
        let is_readable = !expression.is_null() && each.len() == 3;
        let value = if is_readable { self.shown_value(value)? } else { None };
        let value =
            value.filter(|&value| kind == RecordKind::Value || self.module.types.is_pointer(self.type_of(value)));
        let value =
            value.unwrap_or_else(|| self.module.poison(if kind == RecordKind::Value { Type::I32 } else { Type::PTR }));
        let expression = if is_readable { expression } else { self.module.metadata.expression(&[]) };
        let is_list = operations(self.module.metadata.operations(expression)).any(|step| step.code() == op::LLVM_ARG);
        let location = match self.debug.code.scope {
            Md::NULL => self.new_location(self.module.metadata.get(variable, Field::Scope)),
            _ => self.location(true)?,
        };
        self.code.draft.append_record(&mut self.module, block, kind, [variable, expression, location], value, is_list);
        Ok(())
    }
}
