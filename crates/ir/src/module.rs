//! The module: every table, and the globals that give them meaning.

use std::borrow::Cow;
use std::ops::{Index, IndexMut};

use rustc_hash::FxHashMap;

use crate::attributes::{Attribute, AttributeSet};
use crate::body::Body;
use crate::constants::{ConstData, Constant};
use crate::contents::Contents;
use crate::entity::Table;
use crate::global::{ComdatKind, Global, GlobalId, GlobalKind};
use crate::instruction::{Bundle, CallInfo, CallSite, Op, SyncScope};
use crate::intern::{Interner, ListPool, Str, Strings};
use crate::layout::DataLayout;
use crate::metadata::Metadata;
use crate::records::{DetailId, Ledger, RecordDetail};
use crate::types::{Space, Type, Types};
use crate::value::{Const, Inst, Value, ValueKind};

/// How the input was spelled, so that the printer can spell it the same way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Dialect {
    /// `i32*` rather than `ptr`.
    pub typed_pointers: bool,
    /// Calls of `llvm.dbg.*` rather than `#dbg_*` records.
    pub debug_intrinsics: bool,
    /// The forms of LLVM 3.7, which DXC still writes.
    pub llvm_3_7: bool,
    /// LLVM 23's byte types, such as `b32`. They are read as integers, so they cannot be printed back.
    pub byte_types: bool,
}

/// One LLVM module. Every id in it is an index into one of its tables, and means nothing in another module.
#[derive(Clone, Default)]
pub struct Module {
    /// How it is printed.
    pub dialect: Dialect,
    /// The name of the file that the front end read.
    pub source_filename: Str,
    /// The target triple, as text.
    pub triple: Str,
    /// All the lines of `module asm`.
    pub module_asm: Str,
    /// The sizes and alignments of types.
    pub layout: DataLayout,
    /// The groups of globals that a linker keeps or drops together, each with how it chooses.
    pub comdats: Vec<(Str, ComdatKind)>,
    /// The names of the scopes after [`SyncScope`] 0.
    pub sync_scopes: Vec<Str>,
    /// Debug info, and all other metadata.
    pub metadata: Metadata,
    /// What has become of the variable records.
    pub ledger: Ledger,

    /// Every name and string.
    pub strings: Strings,
    /// Every type.
    pub types: Types,
    /// Every constant.
    pub constants: Interner<Const, ConstData>,
    /// The members of constant aggregates, and the operands of constant expressions.
    pub value_lists: ListPool<Value>,
    /// The bits of numbers wider than 64 bits.
    pub words: ListPool<u64>,
    /// The indexes of `extractvalue` and `insertvalue`.
    pub paths: ListPool<u32>,
    /// The pool behind [`AttributeSet`].
    pub attribute_sets: ListPool<Attribute>,
    /// The pool behind [`AttributeList`](crate::AttributeList).
    pub attribute_lists: ListPool<AttributeSet>,
    /// What calls say beside their operands. Most calls share an entry.
    pub call_sites: Interner<CallSite, CallInfo>,
    /// The operand bundles of calls.
    pub bundles: ListPool<Bundle>,
    /// The rarely used parts of variable records.
    pub record_details: Interner<DetailId, RecordDetail>,

    globals: Table<GlobalId, Global>,
    /// The globals that exist, in the order of their definitions.
    order: Vec<GlobalId>,
    names: FxHashMap<Str, GlobalId>,
    /// How many lanes and words have been written out for constants that the input gives in short.
    pub(crate) spelled_out_parts: usize,
    /// Reused, so that naming an intrinsic allocates nothing.
    pub(crate) scratch_name: Vec<u8>,
}

impl Index<GlobalId> for Module {
    type Output = Global;

    #[inline]
    fn index(&self, id: GlobalId) -> &Global {
        &self.globals[id]
    }
}

impl IndexMut<GlobalId> for Module {
    #[inline]
    fn index_mut(&mut self, id: GlobalId) -> &mut Global {
        &mut self.globals[id]
    }
}

/// Globals.
impl Module {
    /// The globals that have not been removed, in the order of their definitions.
    pub fn globals(&self) -> &[GlobalId] {
        &self.order
    }

    /// The functions that have a body. It is a copy, so that a pass can edit them in turn.
    pub fn defined_functions(&self) -> Vec<GlobalId> {
        self.order.iter().copied().filter(|&id| self[id].has_body).collect()
    }

    /// The global with this name, which is given without its `@`.
    pub fn find_global(&self, name: &str) -> Option<GlobalId> {
        self.global_named(self.strings.find(name.as_bytes())?)
    }

    /// The same, for a name that is interned already.
    pub fn global_named(&self, name: Str) -> Option<GlobalId> {
        self.names.get(&name).copied()
    }

    /// A global's name as text, for matching and for messages.
    pub fn name_of(&self, id: GlobalId) -> Cow<'_, str> {
        self.strings.text(self[id].name)
    }

    /// Adds a global. If its name is taken, it gets a suffix.
    pub fn add_global(&mut self, global: Global) -> GlobalId {
        let id = self.reserve_global(Type::PTR);
        self.define_global(id, global);
        id
    }

    /// Adds a constant variable that no other module can name.
    pub fn add_constant(
        &mut self,
        name: Str,
        ty: Type,
        space: Space,
        initializer: Option<Value>,
        align: crate::Align,
    ) -> GlobalId {
        let variable = Global::new(crate::GlobalKind::Variable, name, ty, space);
        let id = self.add_global(variable);
        self[id].initializer = initializer;
        self[id].align = align;
        self[id].is_constant = true;
        self[id].linkage = crate::Linkage::Internal;
        id
    }

    /// A global that has been used, with the pointer type `ty`, ahead of its definition.
    pub(crate) fn reserve_global(&mut self, ty: Type) -> GlobalId {
        let id = self.globals.push(Global::new(GlobalKind::Variable, Str::EMPTY, Type::VOID, Space::DEFAULT));
        // Not interned: its type may still change, and only this global leads to it.
        self[id].address = self.constants.items.push(ConstData { ty, kind: Constant::Global(id) }).into();
        id
    }

    pub(crate) fn define_global(&mut self, id: GlobalId, global: Global) {
        let name = global.name;
        let ty = global.ty;
        let space = global.space;
        self[id] = Global { address: self[id].address, name: Str::EMPTY, ..global };
        self.order.push(id);
        self.rename(id, name);
        self.retype(id, ty, space);
    }

    /// Gives a global another name. If that is taken, it gets a suffix.
    pub fn rename(&mut self, id: GlobalId, wanted: Str) {
        self.names.remove(&self.globals[id].name);
        let mut name = wanted;
        let mut suffix = id.index();
        while self.names.contains_key(&name) {
            let longer = [&self.strings[wanted], format!(".{suffix}").as_bytes()].concat();
            name = self.strings.intern(&longer);
            suffix += 1;
        }
        self[id].name = name;
        if !name.is_empty() {
            self.names.insert(name, id);
        }
    }

    /// Changes what a global holds and where, and so the type of its address.
    pub fn retype(&mut self, id: GlobalId, ty: Type, space: Space) {
        self[id].ty = ty;
        self[id].space = space;
        let pointer = self.pointer_to(ty, space);
        if let Some(address) = self[id].address.as_const() {
            self.constants.items[address].ty = pointer;
        }
    }

    /// What an alias stands for, if that is just another global. Any other global is itself.
    pub fn behind_aliases(&self, id: GlobalId) -> GlobalId {
        let target =
            |&id: &GlobalId| self.as_global(self[id].initializer.filter(|_| self[id].kind == GlobalKind::Alias)?);
        std::iter::successors(Some(id), target).take(crate::limits::NESTING).last().unwrap_or(id)
    }

    /// The function with this name, declared now if there is none.
    pub fn declare_function(&mut self, name: &str, signature: Type) -> GlobalId {
        let name = self.strings.add(name);
        self.global_named(name)
            .unwrap_or_else(|| self.add_global(Global::new(GlobalKind::Function, name, signature, Space::DEFAULT)))
    }

    /// Removes the globals that `keep` rejects. The code that stays must not use them.
    /// Their variable records are logged as lost, for `reason`.
    pub fn retain_globals(&mut self, reason: &'static str, mut keep: impl FnMut(&Self, GlobalId) -> bool) {
        let (kept, removed) = self.order.iter().partition(|&&id| keep(self, id));
        self.order = kept;
        for id in removed {
            self.names.remove(&self.globals[id].name);
            self.remove_body(id, reason);
            self[id].initializer = None;
        }
    }

    /// Turns a function into a declaration. Its variable records are logged as lost, for `reason`.
    pub fn remove_body(&mut self, id: GlobalId, reason: &'static str) {
        self[id].has_body = false;
        if let Some(body) = self[id].body.take() {
            for record in body.records() {
                self.ledger.log(body[record].origin, reason);
            }
        }
    }

    /// The code of a function. `None` for a declaration, and while an editor has the body.
    #[inline]
    pub fn body(&self, id: GlobalId) -> Option<&Body> {
        self[id].body.as_deref()
    }

    /// For readers: gives a function the code in `draft`, which is left empty for the next one.
    pub(crate) fn finish_body(&mut self, id: GlobalId, draft: &mut Body) {
        let lacks = !Contents::of(draft, &self.types);
        let mut body = draft.take_compact();
        body.lacks = lacks;
        self[id].body = Some(body);
        self[id].has_body = true;
    }

    pub(crate) fn set_body(&mut self, id: GlobalId, mut body: Box<Body>) {
        body.lacks = Contents::empty();
        self[id].body = Some(body);
        self[id].has_body = true;
    }
}

/// Values.
impl Module {
    /// The type of a constant, or of a value of `body`.
    #[inline]
    pub fn type_of(&self, body: &Body, value: Value) -> Type {
        match value.kind() {
            ValueKind::Inst(inst) => body[inst].ty,
            ValueKind::Param(position) => body.params[position].ty,
            ValueKind::Const(constant) => self.constants[constant].ty,
            ValueKind::Block(_) => Type::LABEL,
        }
    }

    /// A pointer to `pointee`, typed or opaque as the module's other pointers are.
    pub fn pointer_to(&mut self, pointee: Type, space: Space) -> Type {
        self.types.pointer(space, self.dialect.typed_pointers.then_some(pointee))
    }

    /// The type of a `getelementptr` on a pointer of type `base`, with indexes of these values and
    /// types. `None` if they do not fit `source`.
    pub fn gep_type(
        &mut self,
        source: Type,
        base: Type,
        indexes: impl IntoIterator<Item = (Value, Type)>,
    ) -> Option<Type> {
        let mut reached = source;
        let mut shape = base;
        for (position, (index, ty)) in indexes.into_iter().enumerate() {
            if self.types.scalar(ty) != ty {
                shape = ty;
            }
            if position > 0 {
                let field = self.as_splat_bits(index).map_or(u64::MAX, |field| field as u64);
                reached = self.types.member(reached, field)?;
            }
        }
        let pointer = match self.types.pointee(self.types.scalar(base)) {
            Some(_) => self.types.pointer(self.types.space(base)?, Some(reached)),
            None => self.types.space(base).map(|_| self.types.scalar(base))?,
        };
        Some(self.types.shaped_like(shape, pointer))
    }

    /// The type that one index of a verified `getelementptr` leads to from `ty`.
    pub fn indexed_type(&self, ty: Type, index: Value) -> Type {
        // Only a struct needs the index, and there it is constant.
        let field = self.as_splat_bits(index).map_or(u64::MAX, |field| field as u64);
        self.types.member(ty, field).expect("the verifier has followed the indexes")
    }

    /// The function that `inst` calls by name.
    #[inline]
    pub fn callee(&self, body: &Body, inst: Inst) -> Option<GlobalId> {
        let Op::Call { .. } = body[inst].op else { return None };
        self.as_global(body.operand(inst, 0)).filter(|&id| self[id].is_function())
    }

    /// The scope with this name. `None` if the module has too many.
    pub fn sync_scope(&mut self, name: Str) -> Option<SyncScope> {
        if name.is_empty() {
            return Some(SyncScope::default());
        }
        let position = self.sync_scopes.iter().position(|&other| other == name).unwrap_or_else(|| {
            self.sync_scopes.push(name);
            self.sync_scopes.len() - 1
        });
        u8::try_from(position + 1).ok().map(SyncScope)
    }

    /// The empty string for the whole system.
    pub fn sync_scope_name(&self, scope: SyncScope) -> Str {
        scope.0.checked_sub(1).map_or(Str::EMPTY, |position| self.sync_scopes[usize::from(position)])
    }
}
