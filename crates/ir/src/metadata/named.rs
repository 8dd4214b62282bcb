//! Metadata that is found by name: named nodes, module flags and attachments.

use super::{Attachment, Attachments, Md, MdKind};
use crate::global::GlobalId;
use crate::module::Module;

impl Module {
    /// The operands of `!name`.
    pub fn named_metadata(&self, name: &str) -> &[Md] {
        let found = self.metadata.named.iter().find(|entry| self.strings[entry.0] == *name.as_bytes());
        found.map_or(&[], |entry| &entry.1)
    }

    /// The operands of `!name`, which is added if it is missing.
    pub fn named_metadata_mut(&mut self, name: &str) -> &mut Vec<Md> {
        let name = self.strings.add(name);
        let named = &mut self.metadata.named;
        let position = named.iter().position(|entry| entry.0 == name).unwrap_or_else(|| {
            named.push((name, Vec::new()));
            named.len() - 1
        });
        &mut named[position].1
    }

    /// The value of an entry of `!llvm.module.flags`, or null.
    pub fn module_flag(&self, name: &str) -> Md {
        let named = |&&flag: &&Md| self.md_bytes(self.metadata.element(flag, 1)) == name.as_bytes();
        let flag = self.named_metadata("llvm.module.flags").iter().find(named);
        flag.map_or(Md::NULL, |&flag| self.metadata.element(flag, 2))
    }

    /// The node attached as `!kind`, or null.
    #[inline]
    pub fn attachment(&self, attachments: Attachments, kind: &str) -> Md {
        let named = |attachment: &&Attachment| self.strings[attachment.kind] == *kind.as_bytes();
        self.metadata.attachments[attachments].iter().find(named).map_or(Md::NULL, |found| found.node)
    }

    /// `attachments` with `!kind` set to `node`, or removed if that is null.
    pub fn with_attachment(&mut self, attachments: Attachments, kind: &str, node: Md) -> Attachments {
        let kind = self.strings.add(kind);
        let others = self.metadata.attachments[attachments].iter().copied().filter(|other| other.kind != kind);
        let all: smallvec::SmallVec<[Attachment; 8]> =
            others.chain(node.some().map(|node| Attachment { kind, node })).collect();
        self.metadata.attachments.intern(&all)
    }

    /// The `DISubprogram` of a function, or null.
    pub fn subprogram(&self, function: GlobalId) -> Md {
        self.attachment(self[function].attachments, "dbg")
    }

    /// The bytes of a metadata string, or none.
    pub fn md_bytes(&self, md: Md) -> &[u8] {
        &self.strings[md.as_string().unwrap_or_default()]
    }

    /// The number in `i32 4`, or in a numeric field.
    pub fn md_u64(&self, md: Md) -> Option<u64> {
        match self.metadata.unpack(md) {
            MdKind::Value(value) => self.as_u64(value),
            MdKind::Int(value) => Some(value as u64),
            _ => None,
        }
    }

    /// `!"text"`, as an element of a tuple.
    pub fn md_string(&mut self, text: &str) -> Md {
        Md::string(self.strings.add(text))
    }

    /// `i32 value`, as an element of a tuple.
    pub fn md_i32(&mut self, value: u32) -> Md {
        self.i32(value).as_const().map_or(Md::NULL, Md::value)
    }
}
