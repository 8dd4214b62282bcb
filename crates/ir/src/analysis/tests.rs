//! The analyses of control flow, on graphs that are small enough to check by eye or by brute force.

use super::{Cfg, Dominators, Loops};
use crate::Block;

/// The blocks and the analyses of a function in which block `n` leads to `successors[n]`.
fn analyse(successors: &[&[usize]]) -> (Vec<Block>, Cfg, Dominators) {
    let mut text = "define void @f(i1 %c) {\n".to_owned();
    for (block, targets) in successors.iter().enumerate() {
        text += &match targets {
            [] => format!("b{block}: ret void\n"),
            [only] => format!("b{block}: br label %b{only}\n"),
            [first, second, ..] => format!("b{block}: br i1 %c, label %b{first}, label %b{second}\n"),
        };
    }
    let module = crate::read((text + "}").as_bytes()).unwrap();
    let body = module.body(module.globals()[0]).unwrap();
    let cfg = Cfg::new(body);
    let dominators = Dominators::new(&cfg);
    (body.blocks().collect(), cfg, dominators)
}

#[test]
fn predecessors_count_each_edge_and_no_unreachable_block() {
    let (blocks, cfg, dominators) = analyse(&[&[1, 2], &[3, 3], &[3], &[], &[3]]);
    assert_eq!(cfg.reverse_postorder(), &blocks[..4]);
    assert_eq!(cfg.predecessors(blocks[3]), [blocks[1], blocks[1], blocks[2]]);
    assert!(!cfg.is_reachable(blocks[4]));
    assert_eq!(dominators.parent(blocks[3]), Some(blocks[0]));
    assert_eq!(dominators.parent(blocks[4]), None);
}

#[test]
fn a_block_dominates_those_that_cannot_be_reached_without_it() {
    const BLOCKS: usize = 9;
    let mut seed = 1u32;
    let mut target = || {
        seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        1 + (seed >> 16) as usize % (BLOCKS - 1)
    };
    for _ in 0..200 {
        let graph = [(); BLOCKS].map(|()| [target(), target()]);
        let reached_without = |removed: Option<usize>| {
            let mut reached = [false; BLOCKS];
            let mut waiting = vec![0];
            while let Some(block) = waiting.pop() {
                if Some(block) != removed && !std::mem::replace(&mut reached[block], true) {
                    waiting.extend(graph[block]);
                }
            }
            reached
        };
        let (blocks, _, dominators) = analyse(&graph.each_ref().map(|targets| &targets[..]));
        for (above, block) in (0..BLOCKS).flat_map(|above| (0..BLOCKS).map(move |block| (above, block))) {
            let wanted = reached_without(None)[block] && !reached_without(Some(above))[block];
            assert_eq!(dominators.dominates(blocks[above], blocks[block]), wanted, "{above}, {block} in {graph:?}");
        }
    }
}

#[test]
fn nested_loops_know_their_headers_and_depths() {
    let (blocks, cfg, dominators) = analyse(&[&[1], &[2, 5], &[3], &[2, 4], &[1], &[]]);
    assert!(Loops::are_reducible(&cfg, &dominators));
    let loops = Loops::new(&cfg, &dominators);
    let around: Vec<_> = blocks.iter().map(|&block| loops.around(block)).collect();
    assert_eq!(around, [None, None, Some(blocks[1]), Some(blocks[2]), Some(blocks[1]), None]);
    assert!(loops.is_header(blocks[2]) && !loops.is_header(blocks[3]));
    assert_eq!(loops.depth(blocks[3]), 2);
    assert_eq!(Loops::stretched(&cfg, &dominators, &[(blocks[1], blocks[5])]).around(blocks[5]), Some(blocks[1]));
}

#[test]
fn a_cycle_with_two_entries_is_not_reducible() {
    let (_, cfg, dominators) = analyse(&[&[1, 2], &[2], &[1]]);
    assert!(!Loops::are_reducible(&cfg, &dominators));
}
