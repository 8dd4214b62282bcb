//! The only way to change code, and the only code that touches variable records.
//!
//! Passes say what they do to instructions. The editor moves the records over, or salvages them, or
//! ends their ranges and logs why. There is no default location to inherit by accident: each new
//! instruction states its [`Origin`].

mod adopt;
mod assignments;
mod blocks;
mod branches;
mod builder;
mod compact;
mod debugify;
mod describe;
mod globals;
mod inline;
mod pix;
mod pix_types;
mod pointees;
mod rebind;
mod repair;
mod salvage;
mod signature;
mod slots;
mod spaces;
mod strip;
mod stubs;
mod views;

use smallvec::SmallVec;

pub use builder::Builder;
pub use describe::Piece;
pub use slots::Promotion;
pub use spaces::Renumbering;
pub use stubs::KERNEL_BODY_PREFIX;
pub use views::{Movement, Touch};

use crate::limits::ADDED_INSTRUCTIONS;
use crate::metadata::{Attachments, Md};
use crate::{Block, Body, Error, Flags, GlobalId, Inst, Module, Op, Result, Source, Str, Type, Value};

/// A copy of an instruction's operands, which stays valid across edits.
pub type Operands = SmallVec<[Value; 8]>;

/// Where a new instruction comes from, which decides its source location.
#[derive(Clone, Copy, Debug)]
pub enum Origin {
    /// It does the work of this instruction, or part of it. The instruction may have been erased.
    Replaces(Inst),
    /// It does the work of both. It keeps their location only if they agree.
    Merges(Inst, Inst),
    /// It sets the function up, and takes the location of the function's own first code.
    Prologue,
    /// It belongs to no line, as with the selectors that restructure control flow.
    Synthetic,
}

/// Edits one function. It holds the body until it is dropped, so the rest of the module stays free
/// to change.
pub struct Editor<'m> {
    /// Everything but the body that is being edited.
    pub module: &'m mut Module,
    function: GlobalId,
    /// Only `None` while the editor is being dropped.
    body: Option<Box<Body>>,
    prologue: Option<Source>,
    line_zero: Option<Md>,
}

impl Module {
    /// Opens an editor on a function that has a body. It costs next to nothing.
    pub fn edit(&mut self, function: GlobalId) -> Editor<'_> {
        let body = self[function].body.take().expect("the function has a body");
        Editor { module: self, function, body: Some(body), prologue: None, line_zero: None }
    }

    /// Gives a declared function a body with one empty block.
    pub fn define_function(&mut self, function: GlobalId) -> Editor<'_> {
        let params = self.types.params(self[function].ty).iter().map(|&ty| crate::Param { ty, name: Str::EMPTY });
        let mut body = Box::new(Body { params: params.collect(), ..Body::default() });
        let entry = body.create_block();
        body.place_block(entry, None);
        self.set_body(function, body);
        self.edit(function)
    }
}

impl Drop for Editor<'_> {
    fn drop(&mut self) {
        self.module[self.function].body = self.body.take();
    }
}

/// An editor reads like the body that it edits: `edit[inst].op`, `edit.operands(inst)`.
impl std::ops::Deref for Editor<'_> {
    type Target = Body;

    #[inline]
    fn deref(&self) -> &Body {
        self.body.as_deref().expect("the editor holds the body")
    }
}

/// Asking.
impl Editor<'_> {
    /// The function that is being edited.
    pub fn function(&self) -> GlobalId {
        self.function
    }

    /// The type of a constant, or of a value of this function.
    #[inline]
    pub fn type_of(&self, value: impl Into<Value>) -> Type {
        self.module.type_of(self, value.into())
    }

    /// The function that `inst` calls by name.
    #[inline]
    pub fn callee(&self, inst: Inst) -> Option<GlobalId> {
        self.module.callee(self, inst)
    }

    /// A copy of [`Body::operands`], which does not borrow the editor.
    pub fn copy_operands(&self, inst: Inst) -> Operands {
        Operands::from_slice(self.operands(inst))
    }

    /// A copy of [`Body::arguments`], which does not borrow the editor.
    pub fn copy_arguments(&self, inst: Inst) -> Operands {
        Operands::from_slice(self.arguments(inst))
    }

    /// An error that names this function and the source line of `inst`.
    pub fn locate(&self, inst: Inst, error: Error) -> Error {
        self.module.error_at(self.function, self, inst, error)
    }

    /// [`Error::invalid`], at `inst`.
    pub fn invalid(&self, inst: Inst, message: impl Into<String>) -> Error {
        self.locate(inst, Error::invalid(message))
    }

    /// [`Error::unsupported`], at `inst`.
    pub fn unsupported(&self, inst: Inst, message: impl Into<String>) -> Error {
        self.locate(inst, Error::unsupported(message))
    }

    /// [`Error::limit`], at `inst`.
    pub fn limit(&self, inst: Inst, message: impl Into<String>) -> Error {
        self.locate(inst, Error::limit(message))
    }

    /// Refuses, at `inst`, to go on with a function that has grown past `bound` instructions.
    #[inline]
    pub fn check_growth(&self, inst: Inst, bound: usize) -> Result<()> {
        if self.inst_bound() <= bound {
            return Ok(());
        }
        Err(self.limit(
            inst,
            format!("spelling out the code for this target takes more than {ADDED_INSTRUCTIONS} instructions"),
        ))
    }

    #[inline]
    pub(crate) fn body_mut(&mut self) -> &mut Body {
        self.parts().1
    }

    #[inline]
    pub(crate) fn parts(&mut self) -> (&mut Module, &mut Body) {
        let body = self.body.as_deref_mut().expect("the editor holds the body");
        body.lacks = crate::Contents::empty();
        (self.module, body)
    }
}

/// Adding instructions.
impl<'m> Editor<'m> {
    /// Builds just before `inst`, and after the records that precede it.
    #[inline]
    pub fn before(&mut self, inst: Inst, origin: Origin) -> Builder<'_, 'm> {
        let block = self.block_of(inst);
        let source = self.source_of(origin);
        Builder { edit: self, block, next: Some(inst), passes_records: true, source, flags: Flags::empty() }
    }

    /// Builds the code that takes the place of `inst`: just before it, and with its location.
    #[inline]
    pub fn instead_of(&mut self, inst: Inst) -> Builder<'_, 'm> {
        self.before(inst, Origin::Replaces(inst))
    }

    /// Builds just after `inst`, and before the records that follow it. After a phi, that is after
    /// the last phi of its block.
    pub fn after(&mut self, inst: Inst, origin: Origin) -> Builder<'_, 'm> {
        let block = self.block_of(inst);
        let source = self.source_of(origin);
        let next = if self[inst].op == Op::Phi { self.first_after_phis(block) } else { self.next(inst) };
        Builder { edit: self, block, next, passes_records: false, source, flags: Flags::empty() }
    }

    /// Builds after the phis of `block`, and before its records.
    pub fn at_start(&mut self, block: Block, origin: Origin) -> Builder<'_, 'm> {
        let next = self.first_after_phis(block);
        let source = self.source_of(origin);
        Builder { edit: self, block, next, passes_records: false, source, flags: Flags::empty() }
    }

    /// Builds at the very start of the function.
    pub fn at_entry(&mut self, origin: Origin) -> Builder<'_, 'm> {
        self.at_start(self.entry(), origin)
    }

    /// Builds at the end of `block`: before its terminator if it has one.
    pub fn at_end(&mut self, block: Block, origin: Origin) -> Builder<'_, 'm> {
        let next = self.last(block).filter(|&last| self[last].op.is_terminator());
        let source = self.source_of(origin);
        Builder { edit: self, block, next, passes_records: true, source, flags: Flags::empty() }
    }

    #[inline]
    pub(crate) fn source_of(&mut self, origin: Origin) -> Source {
        match origin {
            Origin::Replaces(inst) => self[inst].source,
            Origin::Merges(a, b)
                if self.module.metadata.same_place(self[a].source.location, self[b].source.location) =>
            {
                self[a].source
            }
            Origin::Merges(inst, _) => Source { location: self.line_zero(), ..self[inst].source },
            Origin::Synthetic => Source { location: self.line_zero(), offset: 0 },
            Origin::Prologue => self.prologue(),
        }
    }

    /// The location of the entry block's first code, or of its call site if that was inlined.
    fn prologue(&mut self) -> Source {
        let source = self.prologue.unwrap_or_else(|| {
            let first = self.insts(self.entry()).find_map(|inst| self[inst].source.location.some());
            let location = first.map(|first| self.module.metadata.outermost_location(first));
            Source { location: location.unwrap_or_else(|| self.line_zero()), offset: 0 }
        });
        *self.prologue.insert(source)
    }

    /// The location that is in this function but on no line. Null without debug info.
    pub(crate) fn line_zero(&mut self) -> Md {
        *self.line_zero.get_or_insert_with(|| {
            let scope = self.module.subprogram(self.function).some();
            scope.map_or(Md::NULL, |scope| self.module.metadata.location(0, 0, scope, Md::NULL))
        })
    }
}

/// Changing instructions. A change in place must leave the instruction's value as it was, since
/// records go on showing it. To change the value, build a new instruction.
impl Editor<'_> {
    /// Changes one operand, and keeps the use lists true.
    pub fn set_operand(&mut self, inst: Inst, position: usize, value: impl Into<Value>) {
        self.body_mut().set_operand(inst, position, value.into());
    }

    /// Changes all the operands. There may be more or fewer than before.
    pub fn set_operands(&mut self, inst: Inst, operands: &[Value]) {
        self.body_mut().set_operands(inst, operands);
    }

    /// For another way to compute the same value, such as a load with a known alignment.
    pub fn set_op(&mut self, inst: Inst, op: Op) {
        self.body_mut().insts[inst].op = op;
    }

    /// For a type with the same bits, such as a pointer with another pointee.
    pub fn set_type(&mut self, inst: Inst, ty: Type) {
        self.body_mut().insts[inst].ty = ty;
    }

    /// Changes what the instruction promises. Dropping a flag is always safe.
    pub fn set_flags(&mut self, inst: Inst, flags: Flags) {
        self.body_mut().insts[inst].flags = flags;
    }

    /// Names are only for people who read the IR.
    pub fn set_name(&mut self, inst: Inst, name: Str) {
        self.body_mut().insts[inst].name = name;
    }

    /// Changes the metadata on the instruction, apart from its location.
    pub fn set_attachments(&mut self, inst: Inst, attachments: Attachments) {
        self.body_mut().insts[inst].attachments = attachments;
    }

    /// Makes the code use `new` wherever it used `old`. Records go on describing `old`.
    pub fn replace_code_uses(&mut self, old: impl Into<Value>, new: Value) {
        let old = old.into();
        if old != new {
            while let Some(used) = { self.uses(old).next() } {
                self.set_operand(used.user, used.position, new);
            }
        }
    }

    /// Makes code and records use `new`, which has the same value, wherever they used `old`.
    pub fn replace_uses(&mut self, old: impl Into<Value>, new: Value) {
        let old = old.into();
        if let Some(function) = self.module.as_global(new).filter(|&id| self.module[id].is_function())
            && old.as_const().is_none()
        {
            self.cast_for_mismatched_calls(old, function);
        }
        self.replace_code_uses(old, new);
        self.describe_by(old, new);
    }

    /// A call by name must fit its callee, so a call through `pointer` that does not fit `function` gets a cast.
    fn cast_for_mismatched_calls(&mut self, pointer: Value, function: GlobalId) {
        let signature = self.module[function].ty;
        let address = self.module[function].address;
        let differs =
            |op: Op| matches!(op, Op::Call { site, .. } if self.module.call_sites[site].signature != signature);
        let calls: Vec<_> =
            self.uses(pointer).filter(|used| used.position == 0 && differs(self[used.user].op)).collect();
        calls.into_iter().for_each(|call| self.call_through_cast(call.user, address));
    }

    /// Makes `call` reach the function at `address` without naming it, so that their types may differ.
    pub(crate) fn call_through_cast(&mut self, call: Inst, address: Value) {
        let ty = self.type_of(address);
        let cast = self.module.constant_expr(ty, Op::Cast(crate::CastOp::Bitcast), crate::Flags::empty(), &[address]);
        self.set_operand(call, 0, cast);
    }

    /// Erases `inst` in favour of `new`, which has the same value.
    pub fn replace(&mut self, inst: Inst, new: Value) {
        if let Some(successor) = new.as_inst().filter(|&successor| self[successor].name.is_empty()) {
            self.set_name(successor, self[inst].name);
        }
        self.replace_uses(inst, new);
        self.erase(inst);
    }

    /// Like [`Self::replace`], for a `new` that has just been built and that the caller has no more
    /// use for. If it can, `inst` takes over its work, which spares finding the uses of `inst`.
    pub fn replace_with_last(&mut self, inst: Inst, new: Value) {
        let is_last = |built: &Inst| built.index() + 1 == self.inst_bound() && self.previous(inst) == Some(*built);
        let Some(built) = new.as_inst().filter(is_last) else { return self.replace(inst, new) };
        let crate::InstData { op, ty, flags, attachments, .. } = self[built];
        let operands = self.copy_operands(built);
        let body = self.body_mut();
        body.truncate_operands(built, 0);
        body.unlink(built);
        body.set_operands(inst, &operands);
        let data = &mut body.insts[inst];
        data.op = op;
        data.ty = ty;
        data.flags = flags;
        data.attachments = attachments;
    }

    /// Erases an instruction. Any code that still uses it gets `poison`. Its records are rewritten
    /// in terms of its operands if that can be done, and otherwise end their variables' ranges.
    pub fn erase(&mut self, inst: Inst) {
        let ty = self[inst].ty;
        if ty != Type::VOID {
            self.salvage(inst);
            if self.is_used(inst) {
                let poison = self.module.poison(ty);
                self.replace_code_uses(inst, poison);
            }
        }
        let body = self.body_mut();
        body.truncate_operands(inst, 0);
        body.unlink(inst);
    }

    /// Moves `inst` to just before `next`. The records around it stay where they are. In another
    /// block it loses its line, or a debugger would seem to run code that the program skips.
    pub fn move_before(&mut self, inst: Inst, next: Inst) {
        let block = self.block_of(next);
        if block != self.block_of(inst) && !self[inst].source.location.is_null() {
            self.body_mut().insts[inst].source.location = self.line_zero();
        }
        let body = self.body_mut();
        body.unlink(inst);
        body.link(inst, block, Some(next));
    }
}
