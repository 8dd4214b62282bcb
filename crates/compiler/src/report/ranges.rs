//! Where each variable has a value: a forward analysis over the blocks, since a value set in one arm
//! of a branch is not there in the other.

use rustc_hash::FxHashMap;
use throughline_ir::analysis::Cfg;
use throughline_ir::entity::SideTable;
use throughline_ir::{Block, Body};

use super::listing::{Row, Variable};

/// One bit for each variable.
type Set = Vec<u64>;

/// Says when a variable gains or loses its value.
struct Changes {
    /// For each variable, the other pieces of it that a change to it ends.
    overlapping: Vec<Vec<usize>>,
}

impl Changes {
    fn new(variables: &[Variable]) -> Self {
        let mut pieces = FxHashMap::<_, Vec<usize>>::default();
        variables
            .iter()
            .enumerate()
            .for_each(|(position, variable)| pieces.entry(variable.identity).or_default().push(position));
        let overlapping = |(position, variable): (usize, &Variable)| {
            let overlaps = |&other: &usize| {
                other != position && variable.piece.zip(variables[other].piece).is_none_or(|(a, b)| a.overlaps(b))
            };
            pieces[&variable.identity].iter().copied().filter(overlaps).collect()
        };
        Self { overlapping: variables.iter().enumerate().map(overlapping).collect() }
    }

    fn of(&self, row: &Row) -> impl Iterator<Item = (usize, bool)> {
        let change = if let Row::Change { variable, value } = row { Some((*variable, value.is_ok())) } else { None };
        change
            .into_iter()
            .flat_map(|change| self.overlapping[change.0].iter().map(|&other| (other, false)).chain([change]))
    }
}

fn set(bits: &mut Set, position: usize, value: bool) -> bool {
    let before = bits[position / 64];
    bits[position / 64] = before & !(1 << (position % 64)) | u64::from(value) << (position % 64);
    bits[position / 64] != before
}

/// The variables that have a value at the start of each block.
fn at_block_starts(body: &Body, rows: &[Row], changes: &Changes, words: usize) -> SideTable<Block, Set> {
    let blocks: Vec<(Block, &[Row])> = rows
        .chunk_by(|_, next| !matches!(next, Row::Label(..)))
        .filter_map(|rows| if let Row::Label(block, _) = rows[0] { Some((block, rows)) } else { None })
        .collect();
    let cfg = Cfg::new(body);
    let mut starts = SideTable::<Block, Set>::default();
    let mut ends = SideTable::<Block, Option<Set>>::default();
    let mut is_settled = false;
    while !std::mem::replace(&mut is_settled, true) {
        for &(block, rows) in &blocks {
            // A predecessor that has not been visited yet is taken to have everything.
            let known = cfg.predecessors(block).iter().filter_map(|&predecessor| ends[predecessor].clone());
            let mut bits =
                known.reduce(|a, b| a.iter().zip(b).map(|(a, b)| a & b).collect()).unwrap_or_else(|| vec![0; words]);
            starts[block].clone_from(&bits);
            rows.iter()
                .flat_map(|row| changes.of(row))
                .for_each(|(variable, has_value)| _ = set(&mut bits, variable, has_value));
            // Keeping to what held before makes this end, in whichever order the blocks come.
            ends[block]
                .iter()
                .for_each(|before| bits.iter_mut().zip(before).for_each(|(bits, before)| *bits &= before));
            is_settled &= ends[block].replace(bits.clone()) == Some(bits);
        }
    }
    starts
}

pub(super) fn compute(body: &Body, rows: &[Row], variables: &mut [Variable]) {
    let changes = Changes::new(variables);
    let words = variables.len().div_ceil(64);
    let starts = at_block_starts(body, rows, &changes, words);
    let mut live = vec![0; words];
    // A range stays open, to the last row, until something closes it.
    let mut flip = |variable: usize, has_value: bool, row: usize| match variables[variable].ranges.last_mut() {
        Some(last) if !has_value => last.end = row,
        _ => variables[variable].ranges.push(row..rows.len()),
    };
    for (position, row) in rows.iter().enumerate() {
        if let Row::Label(block, _) = row {
            for (word, (live, &start)) in live.iter_mut().zip(&starts[*block]).enumerate() {
                let different = std::mem::replace(live, start) ^ start;
                let bits = (0..64).take_while(|bit| different >> bit != 0).filter(|bit| different >> bit & 1 != 0);
                bits.for_each(|bit| flip(64 * word + bit, start >> bit & 1 != 0, position));
            }
        }
        for (variable, has_value) in changes.of(row) {
            if set(&mut live, variable, has_value) {
                flip(variable, has_value, position);
            }
        }
    }
}
