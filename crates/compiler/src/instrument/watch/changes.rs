//! Finds where the watched variables may change: at their records, and after each write to their memory.

use rustc_hash::FxHashMap;
use throughline_ir::analysis::{Cfg, Dominators};
use throughline_ir::edit::Editor;
use throughline_ir::metadata::dwarf::op;
use throughline_ir::metadata::{Field, Fragment, is_identity, split_fragment, without_address_space};
use throughline_ir::{Inst, LocalTable, Md, Op, RecordId, RecordKind, SourcePosition, Value};

use super::selection::Selection;
use crate::instrument::accesses;
use crate::instrument::places::{frames, function_of, variable_of_global};
use crate::instrument::strings::base_of;
use crate::source::builtins::Builtins;
use crate::source::{Parameter, ParameterKind};

/// One inlined copy of a variable.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Instance {
    pub variable: Md,
    pub inlined_at: Md,
}

/// The memory that a variable, or a fragment of one, lives in.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Home {
    pub root: Value,
    /// In bytes.
    pub start: u64,
    pub root_size: u64,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Source {
    Record(RecordId),
    Memory(Home),
    Nothing,
}

pub(super) struct Change {
    pub instance: Instance,
    /// It is looked at just before this.
    pub anchor: Inst,
    pub at: SourcePosition,
    pub fragment: Option<Fragment>,
    pub source: Source,
    /// False after a write that may have gone elsewhere.
    pub is_sure: bool,
}

struct Resident {
    instance: Instance,
    fragment: Option<Fragment>,
    home: Home,
}

struct Finder<'a, 'm> {
    edit: &'a Editor<'m>,
    selection: &'a Selection,
    /// Also those that are not watched.
    residents: FxHashMap<Value, Vec<Resident>>,
    dominators: Dominators,
    is_passed: LocalTable<bool>,
    changes: Vec<Change>,
}

/// In the order of the code.
pub(super) fn find(edit: &Editor, builtins: &Builtins, selection: &Selection) -> Vec<Change> {
    let cfg = Cfg::new(edit);
    let mut finder = Finder {
        edit,
        selection,
        residents: FxHashMap::default(),
        dominators: Dominators::new(&cfg),
        is_passed: LocalTable::default(),
        changes: Vec::new(),
    };
    finder.find_residents();
    let roots = accesses::roots(edit, builtins);
    for inst in cfg.reverse_postorder().iter().flat_map(|&block| edit.insts(block)) {
        edit.records_before(inst).for_each(|id| finder.visit_record(id, inst));
        for touch in accesses::touches(edit, builtins, inst).into_iter().filter(|touch| touch.writes) {
            let all = roots.of(touch.pointer);
            let is_sure = all.len() == 1 && !roots.might_be_number(touch.pointer);
            all.iter().for_each(|&root| finder.visit_write(inst, root, is_sure));
        }
        finder.is_passed[inst.into()] = true;
    }
    finder.changes
}

impl Finder<'_, '_> {
    fn instance_of(&self, id: RecordId) -> (Instance, Option<Fragment>) {
        let metadata = &self.edit.module.metadata;
        let record = self.edit[id];
        let instance =
            Instance { variable: record.variable, inlined_at: metadata.get(record.location, Field::InlinedAt) };
        (instance, split_fragment(metadata.operations(record.expression)).1)
    }

    fn find_residents(&mut self) {
        let module = &*self.edit.module;
        for id in self.edit.records().filter(|&id| self.edit[id].kind != RecordKind::Label) {
            let Some(home) = self.home_of(id) else { continue };
            let (instance, fragment) = self.instance_of(id);
            let all = self.residents.entry(home.root).or_default();
            if !all.iter().any(|other| other.instance == instance && other.fragment == fragment && other.home == home) {
                all.push(Resident { instance, fragment, home });
            }
        }
        for &id in module.globals().iter().filter(|&&id| module[id].is_variable()) {
            let Some(variable) = variable_of_global(module, id).some() else { continue };
            let home = Home { root: module[id].address, start: 0, root_size: module.size_of(module[id].ty) };
            let resident = Resident { instance: Instance { variable, inlined_at: Md::NULL }, fragment: None, home };
            self.residents.entry(home.root).or_default().push(resident);
        }
    }

    /// The memory that a record says that its variable is in.
    fn home_of(&self, id: RecordId) -> Option<Home> {
        let edit = self.edit;
        let record = edit[id];
        let &[mut pointer] = edit.record_values(id) else { return None };
        let words = split_fragment(edit.module.metadata.operations(record.expression)).0;
        let mut steps: Vec<&[u64]> = without_address_space(words).map(|operation| operation.words).collect();
        if record.kind != RecordKind::Declare {
            steps.pop_if(|last| **last == [op::DEREF])?;
        }
        let mut further = 0_u64;
        for step in steps {
            match *step {
                [op::PLUS_UCONST, bytes] => further = further.checked_add(bytes)?,
                [op::DEREF] if further == 0 => pointer = self.only_content(pointer)?,
                _ => return None,
            }
        }
        let (root, offset) = base_of(edit, pointer);
        let root_size = match (edit.op_of(root), root.as_param()) {
            (Some(Op::Alloca { ty, .. }), _) if edit.block_of(root.inst()) == edit.entry() => {
                edit.module.size_of(ty).checked_mul(edit.module.as_u64(edit.operand(root.inst(), 0))?)?
            }
            (_, Some(position)) => match Parameter::of(edit.module, edit.function(), edit, position).kind {
                ParameterKind::Value { ty, .. } if ty != edit.type_of(root) => edit.module.size_of(ty),
                _ => return None,
            },
            _ => return None,
        };
        Some(Home { root, start: further.checked_add_signed(offset)?, root_size })
    }

    /// What is stored in a slot that is written once. C++ keeps the address of a result so.
    fn only_content(&self, pointer: Value) -> Option<Value> {
        let edit = self.edit;
        pointer.as_inst()?;
        let mut stores = edit.uses(pointer).filter(|used| matches!(edit[used.user].op, Op::Store(_)));
        let only = stores.next().filter(|used| used.position == 1 && stores.next().is_none())?;
        Some(edit.operand(only.user, 0))
    }

    fn visit_record(&mut self, id: RecordId, anchor: Inst) {
        let edit = self.edit;
        let record = edit[id];
        if !self.selection.has(record.variable) {
            return;
        }
        let is_there = |value: &Value| {
            value.as_inst().is_none_or(|inst| {
                self.is_passed[*value] && self.dominators.dominates(edit.block_of(inst), edit.block_of(anchor))
            })
        };
        let source = match self.home_of(id) {
            // The host has filled it.
            Some(home) if home.root.as_param().is_some() => Source::Memory(home),
            Some(_) => return,
            None if record.kind == RecordKind::Declare || edit.module.ends_range(edit, id) => Source::Nothing,
            None if edit.record_values(id).iter().all(is_there) => Source::Record(id),
            None => Source::Nothing,
        };
        let (instance, fragment) = self.instance_of(id);
        self.add(instance, anchor, self.line_of_record(id, anchor), fragment, source, true);
    }

    /// A record has the line of its variable's declaration. The code that has just made its value knows better.
    fn line_of_record(&self, id: RecordId, anchor: Inst) -> Md {
        let edit = self.edit;
        let metadata = &edit.module.metadata;
        let own = edit[id].location;
        let frame = |location: Md| {
            (function_of(edit.module, metadata.get(location, Field::Scope)), metadata.get(location, Field::InlinedAt))
        };
        let is_made_by = |inst: Inst| edit.record_values(id).contains(&inst.into());
        let is_plain = is_identity(metadata.operations(edit[id].expression));
        let maker = edit.previous(anchor).filter(|&inst| edit[inst].op != Op::Phi && (is_made_by(inst) || !is_plain));
        let mut places = maker.into_iter().flat_map(|inst| frames(edit.module, edit[inst].source.location));
        places.find(|&place| frame(place) == frame(own) && metadata.uint(place, Field::Line) != 0).unwrap_or(own)
    }

    fn visit_write(&mut self, write: Inst, root: Value, is_sure: bool) {
        let edit = self.edit;
        let metadata = &edit.module.metadata;
        let Some(residents) = self.residents.remove(&root) else { return };
        let location = edit[write].source.location;
        let anchor = edit.next(write).expect("a terminator follows");
        for resident in residents.iter().filter(|resident| self.selection.has(resident.instance.variable)) {
            let Resident { instance, fragment, home } = *resident;
            // A function that builds its result in its caller's variable has no part in what happens to it later.

            let is_alive = residents.len() == 1
                || instance.inlined_at.is_null()
                || frames(edit.module, location).any(|call| call == instance.inlined_at);
            let bits = fragment.map(|fragment| fragment.bits).or(metadata.variable_bits(instance.variable));
            let is_whole = bits.is_some_and(|bits| bits.div_ceil(8) >= home.root_size);
            if is_alive {
                self.add(instance, anchor, location, fragment, Source::Memory(home), is_sure && is_whole);
            }
        }
        self.residents.insert(root, residents);
    }

    fn add(
        &mut self,
        instance: Instance,
        anchor: Inst,
        place: Md,
        fragment: Option<Fragment>,
        source: Source,
        is_sure: bool,
    ) {
        let module = &*self.edit.module;
        // `this` has no line of its own.
        let function = || function_of(module, module.metadata.get(instance.variable, Field::Scope));
        let at = module.position(place).or_else(|| module.position(instance.variable));
        let at = at.or_else(|| module.position(function())).unwrap_or_else(|| {
            let file = module.metadata.string(module.metadata.file_of(function()), Field::Filename);
            SourcePosition { file: module.strings.text(file).into_owned(), line: 0, column: 0 }
        });
        self.changes.push(Change { instance, anchor, at, fragment, source, is_sure });
    }
}
