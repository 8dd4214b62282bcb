//! What the checks have in common: the form of a report, and the counters that keep the reports few.

use rustc_hash::FxHashMap;
use throughline_ir::edit::{Editor, Origin};

use throughline_ir::*;

use super::places::frames;
use super::printer::{Message, Printer};
use crate::formula::Code;
use crate::source::{demangled, space};

/// How often one place is reported.
const MOST_REPORTS: i128 = 3;

/// Where an instruction is, and then each call that it was inlined through.
pub(super) struct Place(Vec<String>);

impl Place {
    pub fn of(edit: &Editor, inst: Inst) -> Self {
        let module = &*edit.module;
        let spell = |at: SourcePosition| format!("{}:{}:{}", at.file, at.line, at.column);
        let mut frames = frames(module, edit[inst].source.location);
        let own = frames.next().and_then(|location| module.position(location)).map_or_else(
            || {
                let name = module.name_of(edit.function());
                format!("{}, on no known line", demangled(&name).as_deref().unwrap_or(&name))
            },
            spell,
        );
        Self([own].into_iter().chain(frames.filter_map(|call| module.position(call)).map(spell)).collect())
    }
}

/// Reports one kind of fault in one entry point.
pub(super) struct Reporter<'p> {
    printer: &'p mut Printer,
    fault: &'static str,
    /// It stands in for the address of the counters, until their number is known.
    counters: Inst,
    /// The copies that an optimiser has made of one place share a counter.
    numbers: FxHashMap<Vec<String>, u32>,
}

impl<'p> Reporter<'p> {
    pub fn new(edit: &mut Editor, printer: &'p mut Printer, fault: &'static str) -> Self {
        let pointer = edit.module.pointer_to(Type::I32, space::GLOBAL);
        let poison = edit.module.poison(pointer);
        let counters = edit.at_entry(Origin::Prologue).inst(Op::Freeze, pointer, &[poison]);
        Self { printer, fault, counters, numbers: FxHashMap::default() }
    }

    /// Runs `reports` on the first few arrivals of any work-item.
    pub fn if_among_first(&mut self, code: Code, place: &Place, reports: impl FnOnce(&mut Self)) {
        let next = self.numbers.len() as u32;
        let number = *self.numbers.entry(place.0.clone()).or_insert(next);
        let counter = code.term(|_| self.counters.into()).at(Type::I32, code.i32(number));
        let access = Access { ordering: Ordering::Monotonic, ..Access::aligned(Align::new(4)) };
        let operands = [counter.value, code.i32(1).value];
        let earlier = code.term(|build| build.inst(Op::AtomicRmw(RmwOp::Add, access), Type::I32, &operands).into());
        code.only_if(earlier.below(MOST_REPORTS), || reports(self));
    }

    pub fn report<'c>(&mut self, code: Code<'c>, place: &Place, details: impl FnOnce(&mut Message<'c>)) {
        let mut message = Message::default();
        details(message.text(&format!("{}: {}: ", place.0[0], self.fault)));
        for (before, index) in [", in work-item (", ", ", ", "].into_iter().zip(self.printer.work_item(code)) {
            message.text(before).field("u", index);
        }
        message.text(")").end_line();
        for call in &place.0[1..] {
            message.text(&format!("    inlined at {call}")).end_line();
        }
        self.printer.print(code, &message);
    }

    /// Gives the variable that holds the counters, if any place needs one.
    pub fn finish(self, edit: &mut Editor, name: &str) -> Option<GlobalId> {
        if self.numbers.is_empty() {
            edit.erase(self.counters);
            return None;
        }
        let name = format!("{}.{name}", edit.module.name_of(edit.function()));
        let module = &mut *edit.module;
        let ty = module.types.array(Type::I32, self.numbers.len() as u64);
        let mut variable = Global::new(GlobalKind::Variable, module.strings.add(&name), ty, space::GLOBAL);
        variable.initializer = Some(module.zero(ty));
        variable.linkage = Linkage::Internal;
        variable.align = Align::new(4);
        let variable = module.add_global(variable);
        let address = module[variable].address;
        let address = edit.instead_of(self.counters).pointer_as(address, Type::I32);
        edit.replace(self.counters, address);
        Some(variable)
    }
}
