//! Blocks of metadata: strings, values, tuples, names and attachments.

use smallvec::SmallVec;

use super::bits::{Bits, Numbers};
use super::stream::{BlockStart, Operands, Stream};
use super::{Reader, damaged, lookup};
use crate::bitcode::md;
use crate::entity::Run;
use crate::metadata::{Attachment, Attachments, Kind, Md};
use crate::{Result, Str, Type, limits};

/// What a metadata id stands for.
#[derive(Clone, Copy)]
pub(super) enum Slot {
    Md(Md),
    /// A value of the function, which may not have been read yet.
    Local(u32, Type),
    /// A `DIArgList`: the ids of its values, in the function's pool of them.
    List(Run),
}

impl Slot {
    #[inline]
    fn md(self) -> Result<Md> {
        if let Self::Md(md) = self { Ok(md) } else { Err(damaged("a local value is used outside of code")) }
    }
}

impl Reader<'_> {
    pub(super) fn metadata_block(&mut self, stream: &mut Stream, block: BlockStart) -> Result<()> {
        let first_field = self.module.metadata.field_count();
        let mut name = Str::EMPTY;
        let mut named = Vec::new();
        let mut attached = Vec::new();
        stream.enter(block);
        while let Some(code) = stream.next_record()? {
            let mut record = Operands(stream.operands());
            match code {
                md::STRINGS => self.metadata_strings(record, stream.blob)?,
                md::INDEX | md::INDEX_OFFSET => {}
                md::KIND => {
                    let id = record.next()?;
                    let name = self.string(record.0);
                    self.attachment_kinds.insert(id, name);
                }
                md::NAME => name = self.string(record.0),
                // These may use nodes that come later.
                md::NAMED_NODE => named.push((name, record.0.to_vec())),
                md::GLOBAL_ATTACHMENT => attached.push((self.global(record.next()?)?, record.0.to_vec())),
                _ => {
                    let slot = self.numbered_metadata(code, record)?;
                    self.metadata.push(slot);
                }
            }
        }
        let table = &self.metadata;
        self.module.metadata.resolve_pending(first_field, |id| lookup(table, id as u64, "metadata")?.md())?;
        for (name, ids) in named {
            let operands = ids.into_iter().map(|id| self.md(id)).collect::<Result<_>>()?;
            self.module.metadata.named.push((name, operands));
        }
        for (global, pairs) in attached {
            self.module[global].attachments = self.attachments(&pairs)?;
        }
        Ok(())
    }

    /// The blob holds the length of each string, and from `offset` on their bytes.
    fn metadata_strings(&mut self, mut record: Operands, blob: &[u8]) -> Result<()> {
        let malformed = || damaged("the table of metadata strings is malformed");
        let count = record.next()?;
        let offset = record.next()?;
        let (lengths, mut bytes) = blob.split_at_checked(offset as usize).ok_or_else(malformed)?;
        if count > lengths.len() as u64 * 8 / 6 {
            return Err(malformed());
        }
        let mut lengths = Numbers::new(Bits::new(lengths));
        for _ in 0..count {
            let string = bytes.split_off(..lengths.next() as usize).ok_or_else(malformed)?;
            self.metadata.push(Slot::Md(Md::string(self.module.strings.intern(string))));
        }
        Ok(())
    }

    #[inline]
    fn numbered_metadata(&mut self, code: u32, mut record: Operands) -> Result<Slot> {
        Ok(Slot::Md(match code {
            md::STRING => Md::string(self.string(record.0)),
            md::VALUE => {
                let ty = self.ty(record.next()?)?;
                let id = record.next()? as u32;
                match self.values.get(id as usize).and_then(|value| value.as_const()) {
                    Some(constant) => Md::value(constant),
                    None => return Ok(Slot::Local(id, ty)),
                }
            }
            md::ARG_LIST => return Ok(Slot::List(Run::append(&mut self.function.argument_lists, record.0))),
            md::NODE | md::DISTINCT_NODE => self.tuple(record.0, code == md::DISTINCT_NODE)?,
            _ => self.debug_node(code, record.0)?,
        }))
    }

    pub(super) fn tuple(&mut self, ids: &[u64], distinct: bool) -> Result<Md> {
        let mut elements = SmallVec::<[Md; 32]>::new();
        for &id in ids {
            elements.push(self.md_field(id)?);
        }
        Ok(self.module.metadata.add(Kind::Tuple, distinct, &elements))
    }

    /// Metadata that has been read, by its plain id.
    #[inline]
    pub(super) fn md(&self, id: u64) -> Result<Md> {
        lookup(&self.metadata, id, "metadata")?.md()
    }

    /// The field of a node: null, or an id plus one. What has not been read yet is pending.
    #[inline]
    pub(super) fn md_field(&self, id: u64) -> Result<Md> {
        match id.checked_sub(1) {
            None => Ok(Md::NULL),
            Some(id) if (self.metadata.len() as u64..limits::INPUT_BYTES as u64).contains(&id) => {
                Ok(Md::pending(id as usize))
            }
            Some(id) => self.md(id),
        }
    }

    /// From pairs of a kind and a node.
    pub(super) fn attachments(&mut self, pairs: &[u64]) -> Result<Attachments> {
        let mut all = SmallVec::<[Attachment; 8]>::new();
        for pair in pairs.chunks_exact(2) {
            let kind = self.attachment_kinds.get(&pair[0]).ok_or_else(|| damaged("an attachment has no name"))?;
            all.push(Attachment { kind: *kind, node: self.md(pair[1])? });
        }
        Ok(self.module.metadata.attachments.intern(&all))
    }
}
