//! How much of a group's shared memory an entry point takes before the host adds to it.

use rustc_hash::{FxHashMap, FxHashSet};
use throughline_ir::{GlobalId, Module, Value};

use crate::source::space;

/// Remembers what each function names, since many kernels call the same ones.
pub(super) struct SharedMemory<'m> {
    module: &'m Module,
    named: FxHashMap<GlobalId, Vec<GlobalId>>,
}

impl<'m> SharedMemory<'m> {
    pub fn new(module: &'m Module) -> Self {
        Self { module, named: FxHashMap::default() }
    }

    /// The sum of the variables that `function` can reach. One that `is_sized_by_host` picks does not count.
    pub fn bytes(&mut self, function: GlobalId, is_sized_by_host: impl Fn(GlobalId) -> bool) -> u64 {
        let module = self.module;
        let mut seen = FxHashSet::from_iter([function]);
        let mut pending = vec![function];
        let mut bytes = 0u64;
        while let Some(id) = pending.pop() {
            if module[id].is_variable() && module[id].space == space::SHARED && !is_sized_by_host(id) {
                bytes = bytes.saturating_add(module.size_of(module[id].ty));
            }
            let named = self.named.entry(id).or_insert_with(|| named_by(module, id));
            pending.extend(named.iter().filter(|&&other| seen.insert(other)));
        }
        bytes
    }
}

/// The globals in a function's code, or in a variable's initializer.
fn named_by(module: &Module, id: GlobalId) -> Vec<GlobalId> {
    let code = module.body(id).into_iter().flat_map(|body| body.scan().flat_map(|(inst, _)| body.operands(inst)));
    let mut seen = FxHashSet::default();
    let mut is_new = |value: &Value| value.is_const() && module.as_bits(*value).is_none() && seen.insert(*value);
    let mut pending: Vec<Value> = code.copied().chain(module[id].initializer).filter(&mut is_new).collect();
    let mut found = Vec::new();
    while let Some(value) = pending.pop() {
        found.extend(module.as_global(value));
        let parts = value.as_const().map_or(&[][..], |constant| module.constant_operands(constant));
        pending.extend(parts.iter().copied().filter(&mut is_new));
    }
    found
}
