//! Gives each loop one entry: a new header that switches to the entry that was meant.

use rustc_hash::{FxHashMap, FxHashSet};
use throughline_ir::analysis::{Cfg, Dominators, Loops};
use throughline_ir::edit::{Editor, Origin};
use throughline_ir::entity::SideTable;
use throughline_ir::{Block, Body, Inst, Result, Type};

use super::repair::{repair_ssa, settle_records};

/// The graph of a function in which every loop has one entry, and every block can be reached.
pub(crate) struct Reducible {
    pub(super) cfg: Cfg,
    pub(super) dominators: Dominators,
}

impl Reducible {
    /// Catches up with a change that has kept the function reducible.
    pub(crate) fn update(&mut self, body: &Body) {
        self.cfg.compute(body);
        self.dominators.compute(&self.cfg);
    }
}

pub(crate) fn make_reducible(edit: &mut Editor) -> Result<Reducible> {
    let cfg = crate::passes::simplify_cfg::remove_unreachable(edit);
    let dominators = Dominators::new(&cfg);
    if Loops::are_reducible(&cfg, &dominators) {
        return Ok(Reducible { cfg, dominators });
    }
    settle_records(edit, &dominators);
    // An order that is the same whatever form the module was read from.
    let order =
        |&block: &Block| if cfg.is_reachable(block) { (0, cfg.rank(block) as usize) } else { (1, block.index()) };
    let mut headers = FxHashSet::default();
    let mut regions = vec![(cfg.reverse_postorder().to_vec(), 0)];
    let mut search = CycleSearch::default();
    while let Some((region, depth)) = regions.pop() {
        for mut cycle in search.cycles(edit, &region) {
            cycle.sort_unstable_by_key(order);
            super::check_nesting(edit, cycle[0], depth)?;
            let inside: FxHashSet<Block> = cycle.iter().copied().collect();
            let is_entry = |block: &mut Block| edit.predecessors(*block).any(|from| !inside.contains(&from));
            let entries: Vec<Block> = cycle.extract_if(.., is_entry).collect();
            if entries.len() > 1 {
                headers.insert(add_header(edit, &entries, order));
            }
            regions.push((cycle, depth + 1));
        }
    }
    repair_ssa(edit, |block| headers.contains(&block));
    let mut graph = Reducible { cfg, dominators };
    graph.update(edit);
    Ok(graph)
}

/// Sends every edge into one of `entries` through one new block.
fn add_header(edit: &mut Editor, entries: &[Block], order: impl Fn(&Block) -> (u8, usize)) -> Block {
    let mut edges = Vec::new();
    for (&entry, number) in entries.iter().zip(0..) {
        let mut sources: Vec<Block> = edit.predecessors(entry).collect();
        sources.sort_unstable_by_key(&order);
        sources.dedup();
        let number = edit.module.i32(number);
        edges.extend(sources.into_iter().map(|from| (number, edit.split_edge(from, entry))));
    }
    let header = edit.add_block(edges[0].1);
    // An edge is bound for only one entry, so the entries can share: the nth phi of a type has the same carrier in each.
    let mut carriers = FxHashMap::<(Type, usize), Inst>::default();
    let places: FxHashMap<Block, usize> = edges.iter().map(|&(_, from)| from).zip((0..).step_by(2)).collect();
    for &entry in entries {
        let mut counts = FxHashMap::<Type, usize>::default();
        for phi in edit.phis(entry).collect::<Vec<Inst>>() {
            let ty = edit[phi].ty;
            let count = counts.entry(ty).and_modify(|count| *count += 1).or_default();
            let carrier = *carriers.entry((ty, *count)).or_insert_with(|| {
                let poison = edit.module.poison(ty);
                let incoming: Vec<_> = edges.iter().map(|&(_, from)| (poison, from)).collect();
                edit.at_end(header, Origin::Synthetic).phi(ty, &incoming)
            });
            for (value, from) in edit.incoming(phi).collect::<Vec<_>>() {
                edit.set_operand(carrier, places[&from], value);
            }
            edit.set_operands(phi, &[carrier.into(), header.into()]);
        }
    }
    for &(_, from) in &edges {
        edit.set_operand(edit.terminator(from), 0, header);
    }
    let mut build = edit.at_end(header, Origin::Synthetic);
    let selector = build.phi(Type::I32, &edges);
    let cases: Vec<_> = entries.iter().zip(0..).skip(1).map(|(&entry, number)| (build.i32(number), entry)).collect();
    build.switch(selector.into(), entries[0], &cases);
    header
}

/// Kosaraju's search for strongly connected components, within part of a function.
#[derive(Default)]
struct CycleSearch {
    states: SideTable<Block, State>,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    #[default]
    Outside,
    Unseen,
    Seen,
}

impl CycleSearch {
    /// The components of `region` that have more than one block.
    fn cycles(&mut self, body: &Body, region: &[Block]) -> Vec<Vec<Block>> {
        region.iter().for_each(|&block| self.states[block] = State::Unseen);
        let mut postorder = Vec::with_capacity(region.len());
        let mut stack: Vec<(Block, bool)> = region.iter().map(|&block| (block, false)).collect();
        while let Some((block, is_finished)) = stack.pop() {
            if is_finished {
                postorder.push(block);
            } else if self.leave(block, State::Unseen, State::Seen) {
                stack.push((block, true));
                stack.extend(body.successors(block).map(|target| (target, false)));
            }
        }
        let mut cycles = Vec::new();
        let mut waiting = Vec::new();
        let mut component = Vec::new();
        for &start in postorder.iter().rev() {
            waiting.push(start);
            component.clear();
            while let Some(block) = waiting.pop() {
                if self.leave(block, State::Seen, State::Outside) {
                    component.push(block);
                    waiting.extend(body.predecessors(block));
                }
            }
            if component.len() > 1 {
                cycles.push(component.clone());
            }
        }
        cycles
    }

    /// Moves a block from one state to another, if it is in the first.
    fn leave(&mut self, block: Block, from: State, to: State) -> bool {
        let is_there = self.states[block] == from;
        if is_there {
            self.states[block] = to;
        }
        is_there
    }
}
