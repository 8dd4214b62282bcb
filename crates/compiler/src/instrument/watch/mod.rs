//! `--watch`: prints each change of some source variables, in one work-item.
//!
//! A variable is cut into leaves, which are its numbers. Wherever it may have changed, the watched work-item compares
//! them with copies of those that it printed last, and prints the whole variable if any differs.

mod availability;
mod changes;
mod expression;
mod selection;
mod shape;
mod show;

use rustc_hash::{FxHashMap, FxHashSet};
use throughline_ir::edit::{Editor, Origin};
use throughline_ir::intrinsic::Intrinsic;
use throughline_ir::metadata::{Field, Fragment, split_fragment};
use throughline_ir::{Access, Align, Flags, Inst, Md, Op, Result, Type, Value};

use self::availability::{Effect, Leaves};
use self::changes::{Change, Home, Instance, Source};
use self::expression::{bits_of, evaluate, holder};
pub(super) use self::selection::Selection;
use self::shape::{Form, Shape};

use super::printer::{Message, Printer};
use super::strings::base_of;
use crate::formula::{Code, Site, Term};
use crate::source::builtins::Builtins;

/// A slot of up to this many bytes is cleared by one store, which keeps it fit to become a value.
const LARGEST_STORE: u64 = 64;

pub(super) struct Settings {
    pub item: [u32; 3],
    pub shows_addresses: bool,
}

struct Variable {
    name: String,
    shape: Shape,
    /// The slots with the leaves that were printed last.
    shown: Vec<Value>,
    /// The slot that says which of those had values: 0 before the first time, and then one of `states`.
    state: Value,
    states: FxHashMap<Leaves, u32>,
}

/// Where a leaf gets its new value from.
#[derive(Clone, Copy)]
enum Update {
    Known(Value),
    /// These bits of a root's memory.
    Stored(Value, Fragment),
}

struct Step {
    change: Change,
    updates: Vec<Option<Update>>,
    effect: Effect,
    available: Leaves,
    /// Whether the next step goes on with the same statement, so that this one is not worth a line.
    is_continued: bool,
    is_printed: bool,
}

struct Watcher<'p> {
    printer: &'p mut Printer,
    variables: FxHashMap<Md, Variable>,
    /// The slots with the leaves of each instance that is described in fragments.
    gathered: FxHashMap<Instance, Vec<Value>>,
}

pub(super) fn run(
    edit: &mut Editor,
    builtins: &Builtins,
    printer: &mut Printer,
    selection: &mut Selection,
    settings: &Settings,
    bound: usize,
) -> Result<()> {
    let first = super::after_slots(edit);
    let mut changes = changes::find(edit, builtins, selection);
    let printed: Vec<bool> =
        changes.iter().map(|change| selection.admit(change.instance.variable, &change.at)).collect();
    let wanted: FxHashSet<Md> =
        changes.iter().zip(&printed).filter(|it| *it.1).map(|(change, _)| change.instance.variable).collect();
    // What all the steps need is built before this stand-in, which follows the slots.
    let slots: FxHashSet<Inst> = edit.insts(edit.entry()).take_while(|&inst| inst != first).collect();
    changes.iter_mut().filter(|change| slots.contains(&change.anchor)).for_each(|change| change.anchor = first);
    let falsity = edit.module.bool(false);
    let start = edit.before(first, Origin::Prologue).inst(Op::Freeze, Type::I1, &[falsity]);
    let mut watcher = Watcher { printer, variables: FxHashMap::default(), gathered: FxHashMap::default() };
    let mut cleared = FxHashSet::default();
    let mut steps = Vec::new();
    for (change, is_printed) in changes.into_iter().zip(printed) {
        if wanted.contains(&change.instance.variable) {
            watcher.add_slots(edit, start, &change, settings);
            let step = watcher.plan(edit, change, is_printed);
            if let Source::Memory(home) = step.change.source
                && step.updates.iter().any(Option::is_some)
                && cleared.insert(home.root)
            {
                clear(edit, start, home);
            }
            edit.check_growth(step.change.anchor, bound)?;
            steps.push(step);
        }
    }
    let markers = lifetime_markers(edit, &cleared);
    watcher.relate(edit, &mut steps);
    let is_watched = {
        let site = Site::new(edit, start, Flags::empty());
        let indexes = watcher.printer.work_item(site.call().code);
        let [x, y, z] = std::array::from_fn(|axis| indexes[axis].equals(i128::from(settings.item[axis])));
        (x & y & z).value
    };
    edit.erase(start);
    // Backwards, since each splits its block, at the cost of the block's tail.
    for steps in steps.chunk_by(|a, b| a.change.anchor == b.change.anchor).rev() {
        let anchor = steps[0].change.anchor;
        let site = Site::new(edit, anchor, Flags::empty());
        let code = site.call().code;
        if steps.iter().any(|step| !step.is_continued || watcher.gathered.contains_key(&step.change.instance)) {
            code.only_if(Term { value: is_watched, code }, || {
                steps.iter().for_each(|step| watcher.add_step(code, step))
            });
        }
        edit.check_growth(anchor, bound)?;
    }
    markers.into_iter().for_each(|marker| edit.erase(marker));
    Ok(())
}

/// Those that would make these slots undefined again.
fn lifetime_markers(edit: &Editor, slots: &FxHashSet<Value>) -> Vec<Inst> {
    let is_marker = |&inst: &Inst| {
        let intrinsic = edit.callee(inst).and_then(|callee| Intrinsic::of(edit.module, callee));
        matches!(intrinsic, Some(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd))
            && edit.arguments(inst).last().is_some_and(|&pointer| slots.contains(&base_of(edit, pointer).0))
    };
    edit.all_insts().filter(is_marker).collect()
}

/// A variable shows whole after its first write, so the rest of it must not be undefined.
fn clear(edit: &mut Editor, start: Inst, home: Home) {
    let Some(Op::Alloca { ty, align }) = edit.op_of(home.root) else { return };
    let align = edit.module.align_or_natural(align, ty);
    let is_small = home.root_size <= LARGEST_STORE && home.root_size == edit.module.size_of(ty);
    let build = &mut edit.before(start, Origin::Prologue);
    if is_small {
        let zero = build.module().zero(ty);
        build.store(zero, home.root, Access::aligned(align));
    } else {
        let zero = build.int(Type::I8, 0);
        Intrinsic::Memset.call_on_memory(build, home.root, zero, home.root_size, align);
    }
}

fn new_slot(edit: &mut Editor, start: Inst, ty: Type) -> Value {
    let slot = edit.at_entry(Origin::Prologue).alloca(ty, Align::UNSTATED);
    let zero = edit.module.zero(ty);
    edit.before(start, Origin::Prologue).store(zero, slot, Access::default());
    slot
}

/// Reads some bits of a variable's memory into a [`holder`].
fn load_bits(code: Code<'_>, root: Value, part: Fragment) -> Term<'_> {
    let first = part.offset / 8;
    let bytes = part.end().div_ceil(8) - first;
    let whole = code.term(|build| {
        let module = &*build.edit.module;
        let stated = match (build.edit.op_of(root), module.as_global(root)) {
            (Some(Op::Alloca { ty, align }), _) => module.align_or_natural(align, ty),
            (_, Some(id)) => module.align_or_natural(module[id].align, module[id].ty),
            _ => Align::ONE,
        };
        let ty = build.types().int(8 * bytes as u32);
        let offset = build.i32(first as u32);
        let address = build.offset(root, offset);
        build.load(ty, address, Access::aligned(stated.at_offset(first)))
    });
    bits_of(whole, Fragment { offset: part.offset % 8, bits: part.bits }).expect("the bytes hold those bits")
}

impl Watcher<'_> {
    fn add_slots(&mut self, edit: &mut Editor, start: Inst, change: &Change, settings: &Settings) {
        let node = change.instance.variable;
        let slots = |edit: &mut Editor, shape: &Shape| -> Vec<Value> {
            shape.leaves.iter().map(|leaf| new_slot(edit, start, holder(leaf.part.bits))).collect()
        };
        let variable = self.variables.entry(node).or_insert_with(|| {
            let module = &*edit.module;
            let name = module.strings.text(module.metadata.string(node, Field::Name)).into_owned();
            let shape = Shape::of(module, module.metadata.get(node, Field::Type), settings.shows_addresses);
            let shown = slots(edit, &shape);
            Variable { name, shape, shown, state: new_slot(edit, start, Type::I32), states: FxHashMap::default() }
        });
        if change.fragment.is_some() {
            self.gathered.entry(change.instance).or_insert_with(|| slots(edit, &variable.shape));
        }
    }

    /// Adds the arithmetic that a record asks for.
    fn plan(&self, edit: &mut Editor, change: Change, is_printed: bool) -> Step {
        let leaves = &self.variables[&change.instance.variable].shape.leaves;
        let described = change.fragment.unwrap_or(Fragment { offset: 0, bits: u64::MAX });
        let site = Site::new(edit, change.anchor, Flags::empty());
        let code = site.call().code;
        let value = match change.source {
            Source::Record(id) if !leaves.is_empty() => {
                let (record, words, values) = code.ask(|build| {
                    let edit = &*build.edit;
                    let words = split_fragment(edit.module.metadata.operations(edit[id].expression)).0;
                    let values: Vec<Term> = edit.record_values(id).iter().map(|&value| Term { value, code }).collect();
                    (edit[id], words.to_vec(), values)
                });
                evaluate(code, &words, &values, record.is_list)
            }
            _ => None,
        };
        let mut effect = Effect::default();
        let mut updates = vec![None; leaves.len()];
        for (index, leaf) in leaves.iter().enumerate().filter(|(_, leaf)| leaf.part.overlaps(described)) {
            effect.ends.insert(index);
            if leaf.part.offset < described.offset || leaf.part.end() > described.end() {
                continue;
            }
            let part = Fragment { offset: leaf.part.offset - described.offset, ..leaf.part };
            updates[index] = match (change.source, value) {
                (Source::Memory(home), _) => {
                    let part = Fragment { offset: part.offset.saturating_add(home.start.saturating_mul(8)), ..part };
                    (part.end().div_ceil(8) <= home.root_size).then_some(Update::Stored(home.root, part))
                }
                // A truth has one bit as a value.
                (_, Some(value)) if value.ty() == Type::I1 && part.offset == 0 && !matches!(leaf.form, Form::Float) => {
                    Some(Update::Known(value.resize(holder(part.bits), false).value))
                }
                (_, value) => value.and_then(|value| bits_of(value, part)).map(|bits| Update::Known(bits.value)),
            };
            if updates[index].is_some() {
                effect.gives.insert(index);
            }
        }
        Step { change, updates, effect, available: effect.gives, is_continued: false, is_printed }
    }

    /// Settles what depends on more than one step.
    fn relate(&self, edit: &Editor, steps: &mut [Step]) {
        let block_of = |step: &Step| edit.block_of(step.change.anchor);
        let mut by_instance = FxHashMap::<Instance, Vec<usize>>::default();
        for index in 0..steps.len() {
            let change = &steps[index].change;
            if self.gathered.contains_key(&change.instance) {
                by_instance.entry(change.instance).or_default().push(index);
            }
            let is_partial = change.fragment.is_some() || matches!(change.source, Source::Memory(_));
            let goes_on = steps.get(index + 1).is_some_and(|next| {
                next.change.instance == change.instance
                    && block_of(next) == block_of(&steps[index])
                    && (next.change.at.line == change.at.line || next.change.anchor == change.anchor)
                    && (next.change.is_sure || !change.is_sure)
            });
            steps[index].is_continued = is_partial && steps[index].updates.len() > 1 && goes_on;
        }
        for indexes in by_instance.into_values() {
            let effects: Vec<_> = indexes.iter().map(|&index| (block_of(&steps[index]), steps[index].effect)).collect();
            for (index, available) in indexes.into_iter().zip(availability::after_each(edit, &effects)) {
                steps[index].available = available;
            }
        }
    }

    fn add_step(&mut self, code: Code, step: &Step) {
        let change = &step.change;
        let gathered = self.gathered.get(&change.instance);
        if step.is_continued && gathered.is_none() {
            return;
        }
        let variable = self.variables.get_mut(&change.instance.variable).expect("its slots have been added");
        let term = |value: Value| Term { value, code };
        let mut numbers = Vec::new();
        for (index, (update, leaf)) in step.updates.iter().zip(&variable.shape.leaves).enumerate() {
            let new = update.map(|update| match update {
                Update::Known(value) => term(value),
                Update::Stored(root, part) => load_bits(code, root, part),
            });
            let slot = gathered.map(|slots| term(slots[index]));
            if let Some((slot, new)) = slot.zip(new) {
                slot.give(new);
            }
            let is_needed = step.available.contains(index) && !step.is_continued;
            numbers.push(new.or_else(|| Some(slot.filter(|_| is_needed)?.load(holder(leaf.part.bits), 4))));
        }
        if step.is_continued {
            return;
        }
        let next_state = variable.states.len() as u32 + 1;
        let state = code.i32(*variable.states.entry(step.available).or_insert(next_state));
        let last_state = term(variable.state).load(Type::I32, 4);
        let pairs = || numbers.iter().zip(&variable.shown).filter_map(|(number, &slot)| Some(((*number)?, term(slot))));
        // Memory starts as zeros, so a write that went elsewhere is no first value.
        let is_news = last_state.differs(state) & (last_state.differs(0) | i128::from(change.is_sure));
        let differs = pairs().fold(is_news, |any, (number, slot)| any | number.differs(slot.load(number.ty(), 4)));
        code.only_if(differs, || {
            term(variable.state).give(state);
            pairs().for_each(|(number, slot)| slot.give(number));
            if step.is_printed {
                let mut message = Message::default();
                message.text(&format!("{}:{}: {} = ", change.at.file, change.at.line, variable.name));
                show::show(&mut message, self.printer, &variable.shape, &numbers);
                self.printer.print(code, message.end_line());
            }
        });
    }
}
