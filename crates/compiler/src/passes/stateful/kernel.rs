//! What the metadata of Intel's graphics compiler says about a kernel's arguments.

use rustc_hash::FxHashMap;
use throughline_ir::*;

use crate::source::{self, space};

const KERNEL: u64 = 0;
/// The kind of an implicit argument that holds a pointer's distance from the start of its buffer.
const BUFFER_OFFSET: u64 = 14;

pub(super) struct Buffer {
    pub number: u32,
    /// The argument that says how far into the buffer the pointer is, if the runtime passes one.
    pub offset: Option<Value>,
    /// The runtime supplies it, so it needs no proof of sign or alignment.
    pub is_implicit: bool,
}

pub(super) struct Facts {
    /// No index is ever negative, and each pointer is at the start of its buffer.
    pub has_positive_offsets: bool,
    has_offset_arguments: bool,
    descriptions: FxHashMap<GlobalId, Md>,
    allocations: FxHashMap<GlobalId, Md>,
}

/// The element of `node` that starts with this name, or null.
fn child(module: &Module, node: Md, name: &str) -> Md {
    let is_named = |&&child: &&Md| module.md_bytes(module.metadata.element(child, 0)) == name.as_bytes();
    module.metadata.elements(node).iter().find(is_named).copied().unwrap_or_default()
}

fn number(module: &Module, node: Md, name: &str) -> Option<u64> {
    module.md_u64(module.metadata.element(child(module, node, name), 1))
}

impl Facts {
    pub fn read(module: &Module) -> Self {
        let metadata = &module.metadata;
        let function = |node: Md, position| module.as_global(metadata.element(node, position).as_value()?);
        let root = module.named_metadata("IGCMetadata").first().copied().unwrap_or_default();
        let option = |name| number(module, child(module, root, "compOpt"), name) == Some(1);
        let pairs = metadata.elements(child(module, root, "FuncMD")).get(1..).unwrap_or_default().chunks_exact(2);
        let allocation = |pair: &[Md]| {
            Some((function(pair[0], 1)?, child(module, child(module, pair[1], "resAllocMD"), "argAllocMDList")))
        };
        let described = module.named_metadata("igc.functions").iter();
        Self {
            has_positive_offsets: option("HasPositivePointerOffset"),
            has_offset_arguments: option("HasBufferOffsetArg"),
            descriptions: described.filter_map(|&node| Some((function(node, 0)?, metadata.element(node, 1)))).collect(),
            allocations: pairs.filter_map(allocation).collect(),
        }
    }

    pub fn is_kernel(&self, module: &Module, function: GlobalId) -> bool {
        match self.descriptions.get(&function) {
            Some(&description) => number(module, description, "function_type") == Some(KERNEL),
            None => source::is_kernel(module, function),
        }
    }

    /// The buffer behind each argument. Without metadata, buffers are numbered in order.
    pub fn buffers(&self, module: &Module, kernel: GlobalId) -> Vec<Option<Buffer>> {
        let metadata = &module.metadata;
        let params = module.types.params(module[kernel].ty);
        let description = self.descriptions.get(&kernel).copied().unwrap_or_default();
        let implicit = metadata.elements(child(module, description, "implicit_arg_desc")).get(1..).unwrap_or_default();
        let first_implicit = params.len().saturating_sub(implicit.len());
        let mut offsets = FxHashMap::default();
        for (&entry, position) in
            implicit.iter().zip(first_implicit..params.len()).filter(|_| self.has_offset_arguments)
        {
            if module.md_u64(metadata.element(entry, 0)) == Some(BUFFER_OFFSET) && params[position] == Type::I32 {
                offsets.insert(number(module, entry, "explicit_arg_num"), Value::param(position));
            }
        }
        let mut in_order = 0..;
        let buffer = |(position, &ty): (usize, &Type)| {
            module
                .types
                .space(ty)
                .filter(|space| module.types.is_pointer(ty) && matches!(*space, space::GLOBAL | space::CONSTANT))?;
            let number = match self.allocations.get(&kernel) {
                Some(&list) => {
                    number(module, child(module, list, &format!("argAllocMDListVec[{position}]")), "indexType")?
                }
                None => in_order.next()?,
            };
            let offset = offsets.get(&Some(position as u64)).copied();
            Some(Buffer { number: u16::try_from(number).ok()?.into(), offset, is_implicit: position >= first_implicit })
        };
        params.iter().enumerate().map(buffer).collect()
    }
}
