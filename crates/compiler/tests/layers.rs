//! Keeps the imports between the stages one-way, as `docs/architecture.md` lists them.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use walkdir::WalkDir;

/// A folder may use those on earlier rows. So neither back end can use the other.
const LAYERS: &[&[&str]] = &[
    &["formula"],
    &["source"],
    &["passes"],
    &["legalize"],
    &["instrument"],
    &["shader"],
    &["spirv", "dxil"],
    &["report"],
    &["driver"],
];

fn layer_of(folder: &str) -> Option<usize> {
    LAYERS.iter().position(|row| row.contains(&folder))
}

/// The first segment of each path from the crate's root, in a file that is `depth` modules below it.
fn roots_used(text: &str, depth: usize) -> BTreeSet<String> {
    let code: String = text.lines().map(|line| line.split("//").next().unwrap()).collect::<Vec<_>>().join("\n");
    // A test module is one deeper than its file, so its `super` gets no further.
    let starts = ["crate::".to_owned(), "super::".repeat(depth)];
    let code = code.split("#[cfg(test)]").enumerate().flat_map(|(part, code)| {
        starts.iter().take(if part == 0 { 2 } else { 1 }).flat_map(move |start| code.split(start.as_str()).skip(1))
    });
    let segment =
        |path: &str| path.trim_start().split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap().to_owned();
    let mut roots = BTreeSet::new();
    for rest in code {
        let Some(group) = rest.strip_prefix('{') else {
            roots.insert(segment(rest));
            continue;
        };
        roots.insert(segment(group));
        let mut depth = 0;
        for (at, c) in group.char_indices() {
            match c {
                '{' => depth += 1,
                '}' if depth == 0 => break,
                '}' => depth -= 1,
                ',' if depth == 0 => drop(roots.insert(segment(&group[at + 1..]))),
                _ => {}
            }
        }
    }
    roots.remove("");
    roots
}

/// What a file in `folder` uses and may not. The root's own items are the driver's.
fn forbidden(folder: &str, text: &str, depth: usize) -> Vec<String> {
    let own = layer_of(folder).unwrap_or_else(|| panic!("`{folder}` has no place in the layers"));
    let is_forbidden =
        |root: &String| root != folder && folder != "driver" && layer_of(root).is_none_or(|layer| layer >= own);
    roots_used(text, depth).into_iter().filter(is_forbidden).collect()
}

#[test]
fn no_stage_uses_a_later_one() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut seen = BTreeSet::new();
    for entry in WalkDir::new(&root) {
        let path = entry.unwrap().into_path();
        let relative = path.strip_prefix(&root).unwrap();
        if path.extension().is_none_or(|extension| extension != "rs") || relative == Path::new("lib.rs") {
            continue;
        }
        let folder = relative.iter().next().unwrap().to_str().unwrap();
        let depth = relative.iter().count() - usize::from(relative.ends_with("mod.rs"));
        let found = forbidden(folder, &fs::read_to_string(&path).unwrap(), depth);
        assert!(found.is_empty(), "{} uses {found:?}", relative.display());
        seen.insert(folder.to_owned());
    }
    assert_eq!(seen, LAYERS.concat().into_iter().map(str::to_owned).collect());
}

#[test]
fn each_way_to_name_a_later_stage_is_found() {
    assert_eq!(forbidden("passes", "use crate::{source::{a, b}, shader::c};", 2), ["shader"]);
    assert_eq!(forbidden("spirv", "fn f() { crate::dxil::compile() }", 2), ["dxil"]);
    assert_eq!(forbidden("shader", "use crate::Options;", 1), ["Options"]);
    assert_eq!(forbidden("source", "use super::super::driver;", 2), ["driver"]);
    assert!(forbidden("report", "use crate::spirv::vulkan; // not crate::driver", 2).is_empty());
}
