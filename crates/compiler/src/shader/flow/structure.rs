//! Lays any control flow out as nested selections and loops, each with one merge block.
//!
//! Blocks are laid out one after another, along [`Route`]s. A block is placed as soon as one route holds
//! every edge into it, which is where all the lanes that run it have come together again. If that route
//! has other targets too, a test of its selector guards the block, and the other edges pass it by.
//! So a long exit, a fall-through or a jump into another arm costs one selector test, and no copy.

use smallvec::SmallVec;
use throughline_ir::analysis::{Dominators, Loops};
use throughline_ir::edit::{Editor, Origin};
use throughline_ir::entity::SideTable;
use throughline_ir::{Block, Inst, IntPredicate, Op, Result, Value};

use super::reducible::Reducible;
use super::repair::{repair_ssa, settle_records};
use super::routes::{End, Graph, Route, arrive};

/// Inside this many selections, blocks are left for the code after them, which places them under guards.
const DEEPEST_SELECTIONS: usize = 64;

/// What a block heads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Construct {
    Selection { merge: Block },
    Loop { merge: Block, latch: Block },
}

/// From where a branch may go straight out of its loop. Other exits first join the flow around them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Breaks {
    AnyDepth,
    /// Only from a selection that is directly in the loop.
    Unnested,
}

/// Structures a function, and returns the construct that each header starts. Every block can be
/// reached, and comes after its dominators.
pub(crate) fn structure(
    edit: &mut Editor,
    Reducible { cfg, dominators }: Reducible,
    breaks: Breaks,
) -> Result<SideTable<Block, Option<Construct>>> {
    let ties = super::take_convergence(edit);
    settle_records(edit, &dominators);
    let entry = edit.entry();
    if edit.next_block(entry).is_none() {
        return Ok(SideTable::default());
    }
    let loops = Loops::stretched(&cfg, &dominators, &ties);
    let graph = Graph::new(edit, cfg, loops);
    let mut layout = Layout {
        edit,
        breaks,
        graph,
        dominators,
        constructs: SideTable::default(),
        last: entry,
        selections: Vec::new(),
        loops: Vec::new(),
    };
    let mut step = Step::Place(entry);
    loop {
        step = match step {
            Step::Place(block) => layout.place(block)?,
            Step::Follow(route) => layout.follow(route),
            Step::Leave(route) if layout.is_in_selection() => layout.leave_arm(route),
            Step::Leave(route) => match layout.loops.pop() {
                Some(open) => layout.close_loop(open, route),
                None => break,
            },
        };
    }
    let constructs = layout.constructs;
    repair_ssa(edit, |_| false);
    Ok(constructs)
}

enum Step {
    /// Lay out this block of the input, whose edges have all arrived.
    Place(Block),
    /// Go on along a route.
    Follow(Route),
    /// The innermost arm or loop body is over, and this is what flows out of its end.
    Leave(Option<Route>),
}

struct OpenSelection {
    header: Block,
    /// The arms to lay out, last first.
    arms: Vec<Route>,
    /// The routes that wait for the merge block.
    finished: Vec<Route>,
}

struct OpenLoop {
    /// The header in the input, and the new block before it.
    first: Block,
    header: Block,
    phis: SmallVec<[Inst; 8]>,
    continues: Vec<Route>,
    breaks: Vec<Route>,
    /// How many selections are around it.
    selections: usize,
}

struct Layout<'e, 'm> {
    edit: &'e mut Editor<'m>,
    breaks: Breaks,
    graph: Graph,
    dominators: Dominators,
    constructs: SideTable<Block, Option<Construct>>,
    /// The block that was laid out last.
    last: Block,
    selections: Vec<OpenSelection>,
    loops: Vec<OpenLoop>,
}

impl Layout<'_, '_> {
    fn depth(&self) -> u32 {
        self.loops.len() as u32
    }

    /// Whether the innermost construct is a selection.
    fn is_in_selection(&self) -> bool {
        self.selections.len() > self.loops.last().map_or(0, |open| open.selections)
    }

    fn new_block(&mut self) -> Block {
        self.last = self.edit.add_block(self.last);
        self.last
    }

    fn place(&mut self, block: Block) -> Result<Step> {
        if block != self.last {
            self.edit.move_block(block, Some(std::mem::replace(&mut self.last, block)));
        }
        let branch = self.edit.terminator(block);
        super::check_nesting(self.edit, block, self.selections.len() + self.loops.len())?;
        let operands = self.edit.operands(branch).iter().enumerate();
        let mut edges: SmallVec<[_; 4]> =
            operands.filter_map(|(at, operand)| Some((operand.as_block()?, at))).collect();
        edges.sort_unstable();
        let Some(&(first, _)) = edges.first() else { return Ok(Step::Leave(None)) };
        if edges.iter().all(|&(target, _)| target == first) {
            self.edit.set_op(branch, Op::Br);
            self.edit.set_operands(branch, &[first.into()]);
            return Ok(Step::Follow(self.graph.route(block, first, End::Operand(block, 0))));
        }

        // The largest arm comes last: if all the others leave for good, it needs no nesting.
        let size = |target: Block| {
            let is_arm =
                self.dominators.parent(target) == Some(block) && self.graph.loops.depth(target) == self.depth();
            if is_arm { self.dominators.subtree(target).len() } else { 0 }
        };
        let mut groups: SmallVec<[_; 4]> = edges.chunk_by(|a, b| a.0 == b.0).collect();
        groups.sort_by_key(|group| std::cmp::Reverse((size(group[0].0), group[0].1)));
        let mut arms = Vec::with_capacity(groups.len());
        for group in groups {
            let (target, position) = group[0];
            let is_direct = self.edit[branch].op == Op::CondBr
                || (group.len() == 1 && self.graph.is_plain_arm(target, self.depth()));
            let end = if is_direct { End::Operand(block, position) } else { End::Open(self.new_block()) };
            if let End::Open(case) = end {
                group.iter().for_each(|&(_, position)| self.edit.set_operand(branch, position, case));
            }
            arms.push(self.graph.route(block, target, end));
        }
        let first = arms.pop().expect("the block has several successors");
        self.selections.push(OpenSelection { header: block, arms, finished: Vec::new() });
        Ok(Step::Follow(first))
    }

    fn follow(&mut self, mut route: Route) -> Step {
        let depth = self.depth();
        if let (Some(target), Some(open)) = (route.only_target(), self.loops.last_mut()) {
            let may_break = self.breaks == Breaks::AnyDepth || self.selections.len() <= open.selections + 1;
            if self.graph.loops.depth(target) < depth && (target == open.first || may_break) {
                if target == open.first { &mut open.continues } else { &mut open.breaks }.push(route);
                return Step::Leave(None);
            }
        }
        let is_too_deep = self.selections.len() > DEEPEST_SELECTIONS && self.is_in_selection();
        let Some(target) = route.ready(depth).filter(|_| !is_too_deep) else { return Step::Leave(Some(route)) };
        if route.targets.len() == 1 {
            return self.enter(route, target);
        }
        let guarded = self.branch_off(&mut route, target);
        self.selections.push(OpenSelection { header: route.end.block(), arms: Vec::new(), finished: vec![route] });
        self.enter(guarded, target)
    }

    /// Ends a route of several targets with a test for `target`, and returns the route of that.
    fn branch_off(&mut self, route: &mut Route, target: Block) -> Route {
        let block = route.end.block();
        let selector = route.selector(self.edit, &self.graph);
        let wanted = self.graph.selector_of(self.edit, target);
        let mut build = self.edit.at_end(block, Origin::Synthetic);
        let is_meant = build.icmp(IntPredicate::Eq, selector, wanted);
        build.cond_br(is_meant, block, block);
        route.end = End::Operand(block, 2);
        route.split_off(target, End::Operand(block, 1))
    }

    /// Empties the phis of a block, for the routes that are about to arrive.
    fn reset_phis(&mut self, block: Block) -> SmallVec<[Inst; 8]> {
        let phis: SmallVec<[Inst; 8]> = self.edit.phis(block).collect();
        phis.iter().for_each(|&phi| self.edit.set_operands(phi, &[]));
        phis
    }

    fn enter(&mut self, route: Route, target: Block) -> Step {
        let mut phis = self.reset_phis(target);
        if !self.graph.loops.is_header(target) {
            arrive(self.edit, &[route], target, target, &phis);
            return Step::Place(target);
        }
        let header = self.new_block();
        for phi in &mut phis {
            let ty = self.edit[*phi].ty;
            let carrier = self.edit.at_end(header, Origin::Replaces(*phi)).phi(ty, &[]);
            self.edit.add_incoming(std::mem::replace(phi, carrier), carrier.into(), header);
        }
        End::Open(header).link(self.edit, target);
        arrive(self.edit, &[route], target, header, &phis);
        let selections = self.selections.len();
        self.loops.push(OpenLoop {
            first: target,
            header,
            phis,
            continues: Vec::new(),
            breaks: Vec::new(),
            selections,
        });
        Step::Place(target)
    }

    fn leave_arm(&mut self, route: Option<Route>) -> Step {
        let mut open = self.selections.pop().expect("a selection is open");
        open.finished.extend(route);
        if let Some(arm) = open.arms.pop() {
            if !(open.arms.is_empty() && open.finished.is_empty()) {
                self.selections.push(open);
                return Step::Follow(arm);
            }
            open.finished.push(arm);
        }
        self.separate(open.header, &mut open.finished);
        let (merge, step) = self.merge(open.finished);
        self.constructs[open.header] = Some(Construct::Selection { merge });
        step
    }

    /// Lets only one route go straight from a header to its merge block, since a phi tells edges apart
    /// only by their sources.
    fn separate(&mut self, header: Block, routes: &mut [Route]) {
        for route in routes.iter_mut().filter(|route| route.end.block() == header).skip(1) {
            let block = self.new_block();
            std::mem::replace(&mut route.end, End::Open(block)).link(self.edit, block);
        }
    }

    /// Brings routes together in a merge block, and says how to go on from it.
    fn merge(&mut self, routes: Vec<Route>) -> (Block, Step) {
        let is_too_deep = self.selections.len() > DEEPEST_SELECTIONS && self.is_in_selection();
        if let Some(target) = self.graph.common_target(&routes, self.depth()).filter(|_| !is_too_deep) {
            let phis = self.reset_phis(target);
            arrive(self.edit, &routes, target, target, &phis);
            return (target, Step::Place(target));
        }
        let merge = self.new_block();
        (merge, Step::Follow(self.graph.join(self.edit, routes, merge)))
    }

    /// `rest` flows out of the end of the body, to the header or to blocks outside the loop.
    fn close_loop(&mut self, mut open: OpenLoop, rest: Option<Route>) -> Step {
        if let Some(mut rest) = rest {
            if rest.targets.contains_key(&open.first) {
                open.continues.push(self.branch_off(&mut rest, open.first));
            }
            open.breaks.push(rest);
        }
        let latch = self.new_block();
        let back = self.graph.join(self.edit, open.continues, latch);
        arrive(self.edit, &[back], open.first, open.header, &open.phis);
        let (merge, step) = if open.breaks.is_empty() {
            // An endless loop gets an exit that is never taken, so that its merge block is in the graph.
            let merge = self.new_block();
            self.edit.at_end(merge, Origin::Synthetic).unreachable();
            let always = self.edit.module.bool(true);
            let branch = self.edit.terminator(latch);
            self.edit.set_op(branch, Op::CondBr);
            self.edit.set_operands(branch, &[always, Value::from(open.header), merge.into()]);
            (merge, Step::Leave(None))
        } else {
            self.merge(open.breaks)
        };
        self.constructs[open.header] = Some(Construct::Loop { merge, latch });
        step
    }
}
