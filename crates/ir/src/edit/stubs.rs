//! Since Clang 21 an OpenCL kernel is a stub that calls its own body. Once that call is inlined, the debug info
//! still has two frames of one name. This makes them one. Where the call remains, the stub's frame says what it is.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::entity::SideTable;
use crate::metadata::{Field, Kind, Metadata, Node};
use crate::{GlobalId, Md, Module, RecordKind, Str};

/// What the symbol of a kernel's body starts with.
pub const KERNEL_BODY_PREFIX: &str = "__clang_ocl_kern_imp_";

/// Copies the scopes and variables of a body into its kernel. The body may still be a function, and keeps its own.
struct Fold {
    /// What each node becomes, or null if it is not in the body.
    nodes: FxHashMap<Md, Md>,
    /// The kernel's parameters, by their numbers.
    parameters: FxHashMap<u64, Md>,
}

impl Fold {
    fn copy(&mut self, metadata: &mut Metadata, node: Md) -> Option<Md> {
        let mut inner = Vec::new();
        let mut outer = node;
        while !self.nodes.contains_key(&outer) {
            self.nodes.insert(outer, Md::NULL);
            if matches!(
                metadata.kind(outer),
                Some(Kind::LexicalBlock | Kind::LexicalBlockFile | Kind::LocalVariable | Kind::Label)
            ) {
                inner.push(outer);
                outer = metadata.get(outer, Field::Scope);
            }
        }
        let mut copy = self.nodes[&outer].some()?;
        for &node in inner.iter().rev() {
            let scope = copy;
            copy = self.parameters.get(&metadata.uint(node, Field::Arg)).copied().unwrap_or_else(|| {
                let copy = metadata.duplicate(node, metadata.is_distinct(node));
                metadata.set(copy, Field::Scope, scope);
                copy
            });
            self.nodes.insert(node, copy);
        }
        Some(copy)
    }
}

/// From LLVM 23 on, a function lists the static variables whose scope it is, and may list no others.
fn hand_over_statics(metadata: &mut Metadata, body: Md, kernel: Md) {
    let has_moved = |node: &Md| metadata.get(metadata.get(*node, Field::Var), Field::Scope) == kernel;
    let (moved, kept): (Vec<Md>, Vec<Md>) =
        metadata.list(body, Field::RetainedNodes).iter().copied().partition(has_moved);
    let joined = [metadata.list(kernel, Field::RetainedNodes), &moved].concat();
    for (function, nodes) in [(body, kept), (kernel, joined)].into_iter().filter(|_| !moved.is_empty()) {
        let nodes = metadata.tuple(&nodes);
        metadata.set(function, Field::RetainedNodes, nodes);
    }
}

impl Module {
    /// Gives each of these kernels the scopes and variables of its inlined body. Code does not change.
    pub fn fold_kernel_stubs(&mut self, kernels: &[GlobalId]) {
        let metadata = &self.metadata;
        let is_body = |&node: &Md| {
            self.strings[metadata.string(node, Field::LinkageName)].starts_with(KERNEL_BODY_PREFIX.as_bytes())
        };
        let identity = |node: Md| (metadata.string(node, Field::Name), metadata.uint(node, Field::Line));
        let bodies: FxHashMap<(Str, u64), Md> =
            metadata.nodes_of(Kind::Subprogram).filter(is_body).map(|node| (identity(node), node)).collect();
        let with_body = |&kernel: &GlobalId| Some((kernel, *bodies.get(&identity(self.subprogram(kernel)))?));
        let pairs: Vec<(GlobalId, Md)> = kernels.iter().filter_map(with_body).collect();
        let mut is_seen = SideTable::default();
        let mut statics = FxHashMap::<Md, Md>::default();
        for (kernel, body) in pairs {
            if self.fold_stub(kernel, body, &mut is_seen) {
                statics.insert(body, self.subprogram(kernel));
            } else if self.calls(kernel, body) {
                let stub = self.subprogram(kernel);
                let name = format!("stub of {}", self.strings.text(self.metadata.string(stub, Field::Name)));
                let name = self.md_string(&name);
                self.metadata.set(stub, Field::Name, name);
            }
        }
        // A debugger would show the symbol in place of the name.
        bodies.values().for_each(|&body| self.metadata.set(body, Field::LinkageName, Md::NULL));
        for node in self.metadata.nodes().map(Md::from).take_while(|_| !statics.is_empty()) {
            if self.metadata.is(node, Kind::GlobalVariable)
                && let Some(&kernel) = statics.get(&self.metadata.get(node, Field::Scope))
            {
                self.metadata.set(node, Field::Scope, kernel);
            }
        }
        statics.into_iter().for_each(|(body, kernel)| hand_over_statics(&mut self.metadata, body, kernel));
    }

    fn calls(&self, kernel: GlobalId, subprogram: Md) -> bool {
        self.body(kernel).is_some_and(|body| {
            body.scan().filter_map(|(inst, _)| self.callee(body, inst)).any(|id| self.subprogram(id) == subprogram)
        })
    }

    /// Returns whether the body was inlined.
    fn fold_stub(&mut self, kernel: GlobalId, inlined: Md, is_seen: &mut SideTable<Node, bool>) -> bool {
        let own = self.subprogram(kernel);
        let mut edit = self.edit(kernel);
        let (module, body) = edit.parts();
        let metadata = &mut module.metadata;
        let records: Vec<_> = body.records().collect();
        let of_stub: FxHashSet<_> =
            records.iter().copied().filter(|&id| metadata.get(body[id].variable, Field::Scope) == own).collect();
        let variables = of_stub.iter().map(|&id| body[id].variable);
        let variables = variables.chain(metadata.list(own, Field::RetainedNodes).iter().copied());
        let numbered = variables.map(|variable| (metadata.uint(variable, Field::Arg), variable));
        let mut fold = Fold {
            nodes: FxHashMap::from_iter([(inlined, own)]),
            parameters: numbered.filter(|parameter| parameter.0 != 0).collect(),
        };

        // A location that is inlined through a call of this function is used nowhere else.
        let mut is_folded = false;
        let code = body.scan().map(|(_, data)| data.source.location);
        for mut location in code.chain(records.iter().map(|&id| body[id].location)) {
            while location.as_node().is_some_and(|node| !std::mem::replace(&mut is_seen[node], true)) {
                let call = metadata.get(location, Field::InlinedAt);
                if metadata.get(call, Field::Scope) == own
                    && let Some(scope) = fold.copy(metadata, metadata.get(location, Field::Scope))
                {
                    metadata.set(location, Field::Scope, scope);
                    metadata.set(location, Field::InlinedAt, Md::NULL);
                    is_folded = true;
                }
                location = call;
            }
        }
        if !is_folded {
            return false;
        }

        let mut in_memory = FxHashSet::default();
        for &id in &records {
            if metadata.get(body[id].location, Field::InlinedAt).is_null()
                && let Some(variable) = fold.copy(metadata, body[id].variable)
            {
                body.records.table[id].variable = variable;
            }
            if body[id].kind == RecordKind::Declare {
                in_memory.insert(body[id].variable);
            }
        }
        let retained = metadata.list(inlined, Field::RetainedNodes).to_vec();
        let retained: Vec<Md> = retained.into_iter().filter_map(|node| fold.copy(metadata, node)).collect();
        let retained = metadata.tuple(&retained);
        metadata.set(own, Field::RetainedNodes, retained);
        // A variable has one address, and the body's is the one that changes.
        let repeated: FxHashSet<_> = of_stub.into_iter().filter(|&id| in_memory.contains(&body[id].variable)).collect();
        for &id in records.iter().filter(|id| repeated.contains(id)) {
            module.ledger.log(body[id].origin, "the kernel's body shows the same parameter");
        }
        body.retain_records(|id| !repeated.contains(&id));
        true
    }
}
