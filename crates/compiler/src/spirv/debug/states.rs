//! What every variable shows at one point of a function, as a tree that shares its unchanged parts with the
//! trees of other points. So a copy is free, and a comparison costs only as much as the difference.

use std::ops::Range;

/// A subtree, or at the lowest level what one variable shows.
pub(super) type State = u32;

/// No variable shows anything.
pub(super) const EMPTY: State = 0;

pub(super) struct Trees {
    halves: Vec<[State; 2]>,
    pub height: u32,
}

impl Trees {
    pub fn new(variables: usize) -> Self {
        Self { halves: vec![[EMPTY; 2]], height: variables.next_power_of_two().trailing_zeros() }
    }

    pub fn get(&self, tree: State, key: u32) -> State {
        (0..self.height).rev().fold(tree, |tree, bit| self.halves[tree as usize][(key >> bit & 1) as usize])
    }

    fn node(&mut self, old: State, halves: [State; 2]) -> State {
        if self.halves[old as usize] == halves {
            return old;
        }
        if halves == [EMPTY; 2] {
            return EMPTY;
        }
        self.halves.push(halves);
        self.halves.len() as State - 1
    }

    pub fn set(&mut self, tree: State, height: u32, key: u32, leaf: State) -> State {
        let Some(bit) = height.checked_sub(1) else { return leaf };
        let mut halves = self.halves[tree as usize];
        let side = (key >> bit & 1) as usize;
        halves[side] = self.set(halves[side], bit, key, leaf);
        self.node(tree, halves)
    }

    /// What both trees show. It is `first` itself if that shows no more.
    pub fn meet(
        &mut self,
        [first, second]: [State; 2],
        height: u32,
        leaves: &mut impl FnMut([State; 2]) -> State,
    ) -> State {
        match height.checked_sub(1) {
            _ if first == second => first,
            _ if first == EMPTY || second == EMPTY => EMPTY,
            None => leaves([first, second]),
            Some(below) => {
                let pairs = [0, 1].map(|side| [first, second].map(|tree| self.halves[tree as usize][side]));
                let halves = pairs.map(|pair| self.meet(pair, below, leaves));
                self.node(first, halves)
            }
        }
    }

    /// `old` with what `new` has for `keys`. It tells `changed` of each pair of leaves that differ.
    /// `span` holds the keys under both trees.
    pub fn adopt(
        &mut self,
        [old, new]: [State; 2],
        span: Range<u32>,
        keys: &Range<u32>,
        changed: &mut impl FnMut([State; 2]),
    ) -> State {
        if old == new || span.end <= keys.start || keys.end <= span.start {
            return old;
        }
        if span.len() == 1 {
            changed([old, new]);
            return new;
        }
        let middle = span.start.midpoint(span.end);
        let halves = [(0, span.start..middle), (1, middle..span.end)].map(|(side, span)| {
            self.adopt([old, new].map(|tree| self.halves[tree as usize][side]), span, keys, changed)
        });
        self.node(new, halves)
    }
}
