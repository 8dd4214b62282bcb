//! RenderDoc shows the last `DebugValue` in the order of the text, whichever path has run, and shares a variable
//! among the inlined copies of its function. This works out what holds along the flow, and says what must be
//! stated again for the text to agree.

use std::ops::Range;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use throughline_ir::analysis::Cfg;
use throughline_ir::entity::SideTable;
use throughline_ir::metadata::{Fragment, is_identity, split_fragment};
use throughline_ir::{Block, Body, Md, Module, RecordId, RecordKind, Value};

use super::homes::{Frame, Homes};
use super::states::{EMPTY, State, Trees};

/// Each round carries a change out of one more level of loops. After these, no value lasts round a loop.
const MOST_ROUNDS: usize = 24;

/// What a record says. Equal ones go by the first of them.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Statement {
    record: RecordId,
    piece: Fragment,
    has_value: bool,
    /// Only in the text: it reads memory that has been stored to since.
    is_outdated: bool,
}

/// The statements that show for one variable, oldest first. Each has a value, and no two overlap: RenderDoc would
/// show an old vector in place of its new lane.
type Statements = SmallVec<[Statement; 1]>;

pub(super) enum Correction {
    /// End the range of what this record describes.
    End(RecordId),
    Repeat(RecordId),
}

struct Leaves {
    lists: Vec<Statements>,
    numbers: FxHashMap<Statements, State>,
}

impl Leaves {
    fn intern(&mut self, list: Statements) -> State {
        if list.is_empty() {
            return EMPTY;
        }
        *self.numbers.entry(list).or_insert_with_key(|list| {
            self.lists.push(list.clone());
            self.lists.len() as State - 1
        })
    }

    fn after(&mut self, leaf: State, new: Statement) -> State {
        let mut list = self.lists[leaf as usize].clone();
        list.retain(|old| !old.piece.overlaps(new.piece));
        list.extend(new.has_value.then_some(new));
        self.intern(list)
    }

    fn meet(&mut self, pair: [State; 2]) -> State {
        let [first, second] = pair.map(|leaf| &self.lists[leaf as usize]);
        let only_in = |one: &Statements, other: &Statements| -> Statements {
            one.iter().copied().filter(|statement| !other.contains(statement)).collect()
        };
        let disputed = [only_in(first, second), only_in(second, first)].concat();
        let is_agreed = |kept: &Statement| !disputed.iter().any(|other| other.piece.overlaps(kept.piece));
        self.intern(first.iter().copied().filter(is_agreed).collect())
    }

    fn corrections(&self, pair: [State; 2], corrections: &mut Vec<Correction>) {
        let [old, new] = pair.map(|leaf| &self.lists[leaf as usize]);
        let is_gone = |stale: &&Statement| !new.iter().any(|statement| statement.piece == stale.piece);
        corrections.extend(old.iter().filter(is_gone).map(|stale| Correction::End(stale.record)));
        corrections.extend(new.iter().filter(|new| !old.contains(new)).map(|new| Correction::Repeat(new.record)));
    }
}

pub(super) struct Restater {
    trees: Trees,
    leaves: Leaves,
    /// The key of each record's variable, in its inlined copy. Those of one frame are together.
    statements: SideTable<RecordId, Option<(u32, Statement)>>,
    keys: FxHashMap<Frame, Range<u32>>,
    /// For each address, the key of the first variable whose value a record reads from there.
    readers: FxHashMap<Value, u32>,
    starts: SideTable<Block, Option<State>>,
    /// What is true at this point, and what the text has said last.
    flow: State,
    text: State,
    /// The call whose copy of each subprogram the text has described last.
    last_calls: FxHashMap<Md, Md>,
}

impl Restater {
    pub fn new(module: &Module, body: &Body, homes: &mut Homes) -> Self {
        let metadata = &module.metadata;
        let has_values = |&id: &RecordId| !matches!(body[id].kind, RecordKind::Declare | RecordKind::Label);
        let identify = |id: RecordId| ((homes.frame(metadata, body[id].location), body[id].variable), id);
        let mut records: Vec<_> = body.records().filter(has_values).map(identify).collect();
        records.sort_by_key(|record| record.0);
        let mut statements = SideTable::default();
        let mut keys = FxHashMap::<Frame, Range<u32>>::default();
        let mut firsts = FxHashMap::default();
        let mut readers = FxHashMap::default();
        let mut count = 0;
        for (key, same) in (0..).zip(records.chunk_by(|record, next| record.0 == next.0)) {
            count = key + 1;
            keys.entry(same[0].0.0).or_insert(key..key).end = count;
            for &(_, id) in same {
                let (words, fragment) = split_fragment(metadata.operations(body[id].expression));
                if let &[address] = body.record_values(id)
                    && !is_identity(words)
                    && module.types.is_pointer(module.type_of(body, address))
                {
                    readers.entry(address).or_insert(key);
                }
                let statement = Statement {
                    record: *firsts.entry((key, body.record_values(id), body[id].expression)).or_insert(id),
                    piece: fragment.unwrap_or(Fragment { offset: 0, bits: u64::MAX }),
                    has_value: !module.ends_range(body, id),
                    is_outdated: false,
                };
                statements[id] = Some((key, statement));
            }
        }
        let mut restater = Self {
            trees: Trees::new(count as usize),
            leaves: Leaves { lists: vec![Statements::new()], numbers: FxHashMap::default() },
            statements,
            keys,
            readers,
            starts: SideTable::default(),
            flow: EMPTY,
            text: EMPTY,
            last_calls: FxHashMap::default(),
        };
        if count != 0 {
            restater.follow_flow(body);
        }
        restater
    }

    fn after(&mut self, state: State, record: RecordId) -> State {
        let Some((key, statement)) = self.statements[record] else { return state };
        let leaf = self.leaves.after(self.trees.get(state, key), statement);
        self.trees.set(state, self.trees.height, key, leaf)
    }

    fn follow_flow(&mut self, body: &Body) {
        let cfg = Cfg::new(body);
        let mut ends = SideTable::<Block, Option<State>>::default();
        for round in 0.. {
            let mut is_settled = true;
            for &block in cfg.reverse_postorder() {
                let predecessors = cfg.predecessors(block);
                let gives_up =
                    round >= MOST_ROUNDS && predecessors.iter().any(|&from| cfg.rank(from) >= cfg.rank(block));
                let known = self.starts[block].into_iter().chain(predecessors.iter().filter_map(|&from| ends[from]));
                let height = self.trees.height;
                let start = known.reduce(|a, b| self.trees.meet([a, b], height, &mut |pair| self.leaves.meet(pair)));
                let start = start.filter(|_| !gives_up).unwrap_or(EMPTY);
                if self.starts[block].replace(start) != Some(start) {
                    let records = body.insts(block).flat_map(|inst| body.records_before(inst));
                    ends[block] = Some(records.fold(start, |state, record| self.after(state, record)));
                    is_settled = false;
                }
            }
            if is_settled {
                break;
            }
        }
    }

    pub fn start_block(&mut self, block: Block) {
        self.flow = self.starts[block].unwrap_or(EMPTY);
    }

    /// The records on show that `record` makes untrue, and does not replace in full.
    pub fn cut_by(&self, record: RecordId) -> SmallVec<[RecordId; 2]> {
        let Some((key, Statement { piece, .. })) = self.statements[record] else { return SmallVec::new() };
        let is_cut = |old: Fragment| old.overlaps(piece) && (old.offset < piece.offset || piece.end() < old.end());
        let shown = &self.leaves.lists[self.trees.get(self.text, key) as usize];
        shown.iter().filter(|old| is_cut(old.piece)).map(|old| old.record).collect()
    }

    /// Notes that a record has been written.
    pub fn pass(&mut self, record: RecordId) {
        let are_alike = self.flow == self.text;
        self.flow = self.after(self.flow, record);
        self.text = if are_alike { self.flow } else { self.after(self.text, record) };
    }

    /// Notes that a record holds, though it is only written once its frame is entered.
    pub fn defer(&mut self, record: RecordId) {
        self.flow = self.after(self.flow, record);
    }

    /// Has what is read from `address` stated again, for tools that only evaluate a record where it stands.
    /// Returns whether there is anything.
    pub fn note_store(&mut self, body: &Body, address: Value) -> bool {
        let Some(&key) = self.readers.get(&address) else { return false };
        let old = self.trees.get(self.text, key);
        let mut list = self.leaves.lists[old as usize].clone();
        list.iter_mut().for_each(|each| each.is_outdated |= body.record_values(each.record) == [address]);
        let new = self.leaves.intern(list);
        self.text = self.trees.set(self.text, self.trees.height, key, new);
        new != old
    }

    /// What to write, in this frame, for its variables to show what is true.
    pub fn enter(&mut self, (subprogram, call): Frame) -> Vec<Correction> {
        let mut corrections = Vec::new();
        if let Some(last) = self.last_calls.insert(subprogram, call).filter(|&last| last != call) {
            self.adopt(EMPTY, (subprogram, last), &mut corrections);
        }
        self.adopt(self.flow, (subprogram, call), &mut corrections);
        corrections
    }

    fn adopt(&mut self, wanted: State, frame: Frame, corrections: &mut Vec<Correction>) {
        if let Some(keys) = self.keys.get(&frame) {
            let changed = &mut |pair| self.leaves.corrections(pair, corrections);
            self.text = self.trees.adopt([self.text, wanted], 0..1 << self.trees.height, keys, changed);
        }
    }
}
