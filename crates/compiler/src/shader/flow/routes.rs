//! Edges that have left their source and not yet reached their target.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use throughline_ir::analysis::{Cfg, Loops};
use throughline_ir::edit::{Editor, Origin};
use throughline_ir::entity::SideTable;
use throughline_ir::{Block, Body, Inst, Type, Value};

/// One value for each phi of a block.
pub(super) type PhiValues = SmallVec<[Value; 4]>;

/// Where the code that has been laid out so far stops.
#[derive(Clone, Copy)]
pub(super) enum End {
    /// At a block without a terminator.
    Open(Block),
    /// At this operand of a block's terminator.
    Operand(Block, usize),
}

impl End {
    pub fn block(self) -> Block {
        let (Self::Open(block) | Self::Operand(block, _)) = self;
        block
    }

    pub fn link(self, edit: &mut Editor, target: Block) {
        match self {
            Self::Open(block) => drop(edit.at_end(block, Origin::Synthetic).br(target)),
            Self::Operand(block, position) => edit.set_operand(edit.terminator(block), position, target),
        }
    }
}

/// The edges of a route that are bound for one block.
pub(super) struct Bound {
    /// How many of the block's predecessors they come from. Back edges do not count.
    sources: u32,
    pub values: PhiValues,
}

/// Edges of the input that travel together.
pub(super) struct Route {
    pub end: End,
    pub targets: BTreeMap<Block, Bound>,
    /// The targets that no edge outside this route leads to: those in the deepest loop first, then by rank.
    complete: BinaryHeap<(u32, Reverse<u32>, Block)>,
    /// Which target is meant, if there are several.
    selector: Option<Value>,
}

impl Route {
    pub fn only_target(&self) -> Option<Block> {
        self.targets.keys().next().copied().filter(|_| self.targets.len() == 1)
    }

    /// The next target that can be laid out inside `depth` loops.
    pub fn ready(&self, depth: u32) -> Option<Block> {
        self.complete.peek().filter(|next| next.0 == depth).map(|next| next.2)
    }

    pub fn selector(&self, edit: &mut Editor, graph: &Graph) -> Value {
        match self.only_target() {
            Some(target) => graph.selector_of(edit, target),
            None => self.selector.expect("a route with several targets has been through a join"),
        }
    }

    /// Parts the edges that are bound for `target` from the rest. They go on from `end`.
    pub fn split_off(&mut self, target: Block, end: End) -> Self {
        let is_next = self.complete.peek().is_some_and(|next| next.2 == target);
        let complete = is_next.then(|| self.complete.pop()).flatten().into_iter().collect();
        Self { end, targets: self.targets.remove_entry(&target).into_iter().collect(), complete, selector: None }
    }
}

/// The function's graph as it was before structuring.
pub(super) struct Graph {
    cfg: Cfg,
    pub loops: Loops,
    /// How many blocks lead to each, not counting back edges.
    sources: SideTable<Block, u32>,
    phi_values: FxHashMap<(Block, Block), PhiValues>,
}

impl Graph {
    pub fn new(body: &Body, cfg: Cfg, loops: Loops) -> Self {
        let mut sources = SideTable::default();
        let mut phi_values = FxHashMap::<_, PhiValues>::default();
        for &block in cfg.reverse_postorder() {
            let distinct = cfg.predecessors(block).chunk_by(|a, b| a == b);
            sources[block] = distinct.filter(|from| cfg.rank(from[0]) < cfg.rank(block)).count() as u32;
            for (position, phi) in body.phis(block).enumerate() {
                for (value, from) in body.incoming(phi) {
                    phi_values.entry((from, block)).or_default().resize(position + 1, value);
                }
            }
        }
        Self { cfg, loops, sources, phi_values }
    }

    /// A rank, unlike an index, is the same whatever form the module was read from.
    pub fn selector_of(&self, edit: &mut Editor, target: Block) -> Value {
        edit.module.i32(self.cfg.rank(target))
    }

    /// Whether a branch to `block` is the only way there, so that it can stay as it is.
    pub fn is_plain_arm(&self, block: Block, depth: u32) -> bool {
        self.sources[block] == 1 && !self.loops.is_header(block) && self.loops.depth(block) == depth
    }

    /// The route of one edge.
    pub fn route(&mut self, from: Block, target: Block, end: End) -> Route {
        let values = self.phi_values.remove(&(from, target)).unwrap_or_default();
        let sources = u32::from(self.cfg.rank(from) < self.cfg.rank(target));
        let mut route = Route { end, targets: BTreeMap::new(), complete: BinaryHeap::new(), selector: None };
        self.add(&mut route, target, Bound { sources, values });
        route
    }

    fn add(&self, route: &mut Route, target: Block, bound: Bound) {
        if bound.sources == self.sources[target] {
            route.complete.push((self.loops.depth(target), Reverse(self.cfg.rank(target)), target));
        }
        route.targets.insert(target, bound);
    }

    /// The block that all of `routes` lead to, if nothing else does and it can be their merge block.
    pub fn common_target(&self, routes: &[Route], depth: u32) -> Option<Block> {
        let target = routes[0].only_target()?;
        let count = |route: &Route| (route.only_target() == Some(target)).then(|| route.targets[&target].sources);
        let is_complete = routes.iter().map(count).sum::<Option<u32>>()? == self.sources[target];
        (is_complete && !self.loops.is_header(target) && self.loops.depth(target) == depth).then_some(target)
    }

    /// Leads `routes` into the empty block `join`, and returns the one route that leaves it.
    pub fn join(&self, edit: &mut Editor, mut routes: Vec<Route>, join: Block) -> Route {
        let ends: SmallVec<[Block; 4]> = routes.iter().map(|route| route.end.block()).collect();
        let selectors: PhiValues = routes.iter().map(|route| route.selector(edit, self)).collect();
        routes.iter().for_each(|route| route.end.link(edit, join));

        // The smaller routes move into the largest, so that no edge moves more than log n times.
        let largest =
            (0..routes.len()).max_by_key(|&index| routes[index].targets.len()).expect("there is a route to join");
        let mut joined = Route {
            end: End::Open(join),
            targets: std::mem::take(&mut routes[largest].targets),
            complete: std::mem::take(&mut routes[largest].complete),
            selector: None,
        };
        let mut moved = BTreeMap::<(u32, Block), SmallVec<[(usize, Bound); 2]>>::new();
        for (index, route) in routes.into_iter().enumerate() {
            route.targets.into_iter().for_each(|(target, bound)| {
                moved.entry((self.cfg.rank(target), target)).or_default().push((index, bound))
            });
        }
        for ((_, target), mut bounds) in moved {
            bounds.extend(joined.targets.remove(&target).map(|bound| (largest, bound)));
            let mut values = bounds[0].1.values.clone();
            for (position, value) in values.iter_mut().enumerate() {
                if bounds.iter().any(|(_, bound)| bound.values[position] != *value) {
                    let ty = edit.type_of(*value);
                    let poison = edit.module.poison(ty);
                    let mut incoming: SmallVec<[_; 4]> = ends.iter().map(|&from| (poison, from)).collect();
                    bounds.iter().for_each(|(index, bound)| incoming[*index].0 = bound.values[position]);
                    *value = edit.at_end(join, Origin::Synthetic).phi(ty, &incoming).into();
                }
            }
            let sources = bounds.iter().map(|(_, bound)| bound.sources).sum();
            self.add(&mut joined, target, Bound { sources, values });
        }
        if joined.targets.len() > 1 {
            let incoming: SmallVec<[_; 4]> = selectors.into_iter().zip(ends).collect();
            joined.selector = Some(edit.at_end(join, Origin::Synthetic).phi(Type::I32, &incoming).into());
        }
        joined
    }
}

/// Ends `routes`, which are all bound for `target` alone, at `block`. `phis` take their values.
pub(super) fn arrive(edit: &mut Editor, routes: &[Route], target: Block, block: Block, phis: &[Inst]) {
    for route in routes {
        route.end.link(edit, block);
        for (&phi, &value) in phis.iter().zip(&route.targets[&target].values) {
            edit.add_incoming(phi, value, route.end.block());
        }
    }
}
