//! Source files, their embedded text, and places in them.

use rustc_hash::FxHashMap;
use spirv::{Op, SourceLanguage};
use throughline_ir::entity::SideTable;
use throughline_ir::metadata::{Field, Node};
use throughline_ir::{Md, Module};

use super::{Debug, Describer, UNKNOWN};
use crate::source::files::{self, Embedder};
use crate::spirv::Id;
use crate::spirv::writer::LONGEST_STRING;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct File {
    /// The `OpString` of its path.
    pub path: Id,
    /// Its `DebugSource`.
    pub source: Id,
    /// Which of [`Files::line_lengths`] is its own, if its text is embedded.
    text: Option<u32>,
}

pub(super) struct Files {
    by_node: SideTable<Node, File>,
    by_path: FxHashMap<String, File>,
    /// `None` unless text is to be embedded.
    embedder: Option<Embedder>,
    line_lengths: Vec<Vec<u32>>,
}

impl Files {
    pub fn new(module: &Module, embeds: bool) -> Self {
        Self {
            by_node: SideTable::default(),
            by_path: FxHashMap::default(),
            embedder: embeds.then(|| Embedder::new(module)),
            line_lengths: Vec::new(),
        }
    }
}

/// `text` in pieces that each fit an instruction.
fn pieces(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let end = (0..=text.len().min(LONGEST_STRING)).rev().find(|&end| text.is_char_boundary(end))?;
        let piece;
        (piece, text) = text.split_at(end);
        Some(piece).filter(|piece| !piece.is_empty())
    })
}

impl Describer<'_, '_> {
    /// The file, line and column of any node. A column past the end of an embedded line is dropped.
    #[inline]
    pub(super) fn place(&mut self, node: Md) -> (File, u32, u32) {
        let file = self.file(self.metadata.file_of(node));
        self.place_in(file, self.metadata.get(node, Field::Line), self.metadata.get(node, Field::Column))
    }

    /// The same from the fields of a node whose file is known.
    #[inline(always)]
    pub(super) fn place_in(&self, file: File, line: Md, column: Md) -> (File, u32, u32) {
        let number = |field: Md| u32::try_from(self.metadata.as_uint(field)).unwrap_or(UNKNOWN);
        let line = number(line);
        let column = number(column);
        let Some(text) = file.text else { return (file, line, column) };
        let length = self.files.line_lengths[text as usize].get((line as usize).wrapping_sub(1));
        (file, line, if length.is_some_and(|&length| column <= length) { column } else { 0 })
    }

    #[inline(always)]
    pub(super) fn file(&mut self, file: Md) -> File {
        match file.as_node().map(|node| self.files.by_node[node]) {
            Some(known) if known.source != 0 => known,
            _ => self.new_file(file),
        }
    }

    #[cold]
    fn new_file(&mut self, node: Md) -> File {
        let path = files::path(self.module, node);
        let file = self.files.by_path.get(&path).copied().unwrap_or_else(|| self.source(node, &path));
        self.files.by_path.insert(path, file);
        if let Some(node) = node.as_node() {
            self.files.by_node[node] = file;
        }
        file
    }

    fn source(&mut self, node: Md, path: &str) -> File {
        let name = self.emitter.writer.string(pieces(path).next().unwrap_or_default().as_bytes());
        let Some(text) =
            self.files.embedder.as_ref().and_then(|embedder| embedder.text(self.module, node, &mut self.warnings))
        else {
            return File { path: name, source: self.add(Debug::Source, &[name]), text: None };
        };
        self.files.line_lengths.push(text.lines().map(|line| line.len() as u32).collect());
        let source = if self.is_non_semantic || text.len() <= LONGEST_STRING {
            let strings: Vec<Id> = pieces(&text).map(|piece| self.emitter.writer.string(piece.as_bytes())).collect();
            let source = self.add(Debug::Source, &[name, strings[0]]);
            strings[1..].iter().for_each(|&more| _ = self.add(Debug::SourceContinued, &[more]));
            source
        } else {
            // This dialect cannot continue a text, and the core instructions can.
            let header = [SourceLanguage::Unknown as u32, 0, name];
            for (index, piece) in pieces(&text).enumerate() {
                let (op, before) = if index == 0 { (Op::Source, &header[..]) } else { (Op::SourceContinued, &[][..]) };
                self.emitter.writer.strings.push_string(op, before, piece.as_bytes(), &[]);
            }
            self.add(Debug::Source, &[name])
        };
        File { path: name, source, text: Some(self.files.line_lengths.len() as u32 - 1) }
    }
}
