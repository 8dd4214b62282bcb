//! Sends each load, store and atomic update to the places that its pointer may lead to.

use smallvec::SmallVec;
use throughline_ir::edit::{Builder, Editor, Origin};
use throughline_ir::{Access, Align, Inst, IntPredicate, Op, Ordering, Result, RmwOp, Type, Value};

use super::cells::{Addressing, Cells, integer_like};
use super::offset::{Offset, known_alignment};
use super::pointers::Pointer;
use super::{Lowering, MemoryRules, Place, dispatch, shape, texel};
use crate::shader::{ResourceKind, ShaderOp, barrier};

/// The type that an access moves, as memory holds it.
pub(super) fn stored_type(edit: &Editor, inst: Inst) -> Result<Type> {
    let ty = match edit[inst].op {
        Op::Load(_) => edit[inst].ty,
        Op::Store(_) => edit.type_of(edit.operand(inst, 0)),
        _ => edit.type_of(edit.operand(inst, 1)),
    };
    match shape::scalar_size(edit.module, edit.module.types.scalar(ty)) {
        Some(_) => Ok(ty),
        None if ty == Type::I1 => Ok(Type::I8),
        None => {
            Err(edit.unsupported(inst, format!("a shader cannot keep `{}` in memory", edit.module.display_type(ty))))
        }
    }
}

/// What an access does, with its values as memory holds them.
#[derive(Clone, Copy)]
pub(super) enum Action {
    Load(Type),
    Store(Value),
    Update(RmwOp, Value),
    CompareExchange(Value, Value),
}

impl Action {
    pub fn ty(self, build: &Builder) -> Type {
        match self {
            Self::Load(ty) => ty,
            Self::Store(value) | Self::Update(_, value) | Self::CompareExchange(value, _) => build.type_of(value),
        }
    }
}

impl Lowering<'_> {
    /// A power of two that divides the offset of an access.
    pub(super) fn alignment(&self, edit: &Editor, inst: Inst, offset: Value, ty: Type) -> u32 {
        let known = known_alignment(edit, offset);
        if offset.is_const() {
            return known;
        }
        known.max(self.promised_alignment(edit, inst, ty))
    }

    fn promised_alignment(&self, edit: &Editor, inst: Inst, ty: Type) -> u32 {
        let stated = edit.module.align_or_natural(edit[inst].op.access().unwrap_or_default().align, ty);
        // Clang says `align 1` of the members of HLSL's structs, which are never misaligned.
        let promised = if self.is_kernel { 1 } else { edit.module.store_size(edit.module.types.scalar(ty)).min(4) };
        stated.bytes().unwrap_or(1).clamp(promised, 64) as u32
    }

    pub(super) fn lower_access(&mut self, edit: &mut Editor, inst: Inst, address: Value) -> Result<()> {
        let pointer = self.pointer(edit, inst, address)?;
        let ty = stored_type(edit, inst)?;
        let op = edit[inst].op;
        let align = self.alignment(edit, inst, pointer.offset, ty);
        let access = op.access().unwrap_or_default();
        let mut targets = self.targets(edit, address);
        let is_lost = targets.is_empty();
        let device_address = self.flats[address].filter(|_| !is_lost && self.is_device_memory(targets[0]));
        if device_address.is_none() && (self.roots.may_be_number(address) || (is_lost && self.is_flat(edit, address))) {
            let remedy = match self.interface.device_memory {
                Some(_) => "only 64-bit pointers to global memory can",
                None => "that works only on Vulkan, with --buffer-addresses",
            };
            return Err(edit.unsupported(inst, format!("this pointer may come from a number or a buffer: {remedy}")));
        }
        let promised = self.promised_alignment(edit, inst, ty);
        let offset = self.offset(edit, address, pointer).accessed();
        self.orders_resources |= access.ordering > Ordering::Monotonic;
        if !matches!(op, Op::Load(_)) {
            targets.retain(|&mut number| self.is_writable(number));
        }
        if targets.is_empty() && !is_lost {
            return Err(edit.invalid(inst, "a write to memory that can only be read"));
        }
        let action = action_of(edit, inst, ty)?;
        fence(&mut edit.instead_of(inst), access.ordering, Ordering::Acquire);
        let mut result = match action {
            // The pointer is null or undefined, so this never runs.
            _ if is_lost => (!matches!(op, Op::Store(_))).then(|| edit.module.poison(ty)),
            _ => dispatch(edit, inst, pointer.root, &targets, |build, case| {
                let (pointer, offset, align) = match device_address.filter(|_| case == 0) {
                    Some(address) => (Pointer { index: address, ..pointer }, Offset::default(), promised),
                    None => (pointer, offset, align),
                };
                self.access_place(
                    build,
                    targets[case],
                    pointer,
                    offset,
                    action,
                    Access { align: Align::new(align.into()), ..access },
                )
            })?,
        };
        let result_type = edit[inst].ty;
        let mut build = edit.instead_of(inst);
        fence(&mut build, access.ordering, Ordering::Release);
        if let (Some(old), Action::CompareExchange(expected, _)) = (result, action) {
            let members = [old, build.icmp(IntPredicate::Eq, old, expected)];
            for used in edit.uses(inst).collect::<SmallVec<[_; 4]>>() {
                if let Op::ExtractValue(path) = edit[used.user].op {
                    self.replace(edit, used.user, Some(members[edit.module.paths[path][0] as usize]));
                }
            }
            result = edit.is_used(inst).then(|| edit.instead_of(inst).compose(result_type, &members));
        } else if result_type == Type::I1 {
            result = result.map(|byte| build.icmp_imm(IntPredicate::Ne, byte, 0));
        }
        self.replace(edit, inst, result);
        Ok(())
    }

    fn is_writable(&self, number: u32) -> bool {
        match self.places[number as usize] {
            Place::Resource(resource) => self.interface.resources[resource as usize].is_writable,
            _ => self.layouts.get(&number).is_some_and(|layout| !layout.is_constant),
        }
    }

    fn access_place(
        &mut self,
        build: &mut Builder,
        number: u32,
        pointer: Pointer,
        offset: Offset,
        action: Action,
        access: Access,
    ) -> Result<Option<Value>> {
        let cells = match self.places[number as usize] {
            Place::Resource(position) => {
                let resource = &mut self.interface.resources[position as usize];
                resource.is_volatile |= access.volatile && matches!(resource.kind, ResourceKind::Buffer { .. });
                resource.is_coherent |= resource.is_volatile;
                resource.may_change |= resource.is_volatile || (self.is_kernel && access.is_atomic());
                let operands = [build.i32(position), pointer.index];
                let handle = ShaderOp::Handle.build(build, Type::PTR, &operands);
                match resource.kind {
                    ResourceKind::Image(image) => return texel::access(build, handle, image, pointer, action),
                    ResourceKind::Sampler { .. } => return Err(build.invalid("a sampler is used as memory")),
                    kind @ ResourceKind::Buffer { .. } => {
                        Cells::Buffer(handle, self.rules, Addressing::of(kind, self.rules))
                    }
                    kind => Cells::Buffer(handle, MemoryRules::WORDS, Addressing::of(kind, self.rules)),
                }
            }
            _ => Cells::Variable(self.layouts[&number], access.volatile),
        };

        let align = access.align.bytes().unwrap_or(1) as u32;
        let has_atomic_load =
            self.rules.atomic_loads && matches!(self.resource_kind(number), Some(ResourceKind::Buffer { .. }));
        let may_change = self.is_writable(number) || (has_atomic_load && self.is_kernel);
        let is_atomic = access.is_atomic() && cells.is_shared() && may_change;
        let (ty, action) = match action {
            Action::Load(ty) if !is_atomic => return Ok(Some(cells.load(build, ty, offset, align))),
            Action::Store(value) if !is_atomic => {
                cells.store(build, value, offset, align);
                return Ok(None);
            }
            Action::Load(ty) if has_atomic_load => (ty, action),
            Action::Load(ty) => {
                let integer = integer_like(build, ty);
                (ty, Action::Update(RmwOp::Or, build.int(integer, 0)))
            }
            Action::Store(value) => (Type::VOID, Action::Update(RmwOp::Xchg, value)),
            Action::Update(_, value) | Action::CompareExchange(value, _) => (build.type_of(value), action),
        };
        if !matches!(action.ty(build), Type::I32 | Type::I64 | Type::F32 | Type::F64) {
            return Err(build.unsupported("a shader has atomic operations only on 32 and 64 bits"));
        }
        if !cells.is_shared() {
            return Ok(Some(update_privately(build, cells, offset, align, action)));
        }
        let old = cells.update(build, offset, action);
        Ok((ty != Type::VOID).then(|| build.bitcast(old, ty)))
    }
}

/// No other work-item can see private memory, so plain accesses will do. Returns the old value.
fn update_privately(build: &mut Builder, cells: Cells, offset: Offset, align: u32, action: Action) -> Value {
    let ty = action.ty(build);
    let old = cells.load(build, ty, offset, align);
    let new = match action {
        Action::Load(_) => return old,
        Action::Store(value) => value,
        Action::Update(op, value) => crate::legalize::updated(build, op, old, value),
        Action::CompareExchange(expected, replacement) => {
            let is_expected = build.icmp(IntPredicate::Eq, old, expected);
            build.select(is_expected, replacement, old)
        }
    };
    cells.store(build, new, offset, align);
    old
}

fn action_of(edit: &mut Editor, inst: Inst, ty: Type) -> Result<Action> {
    use RmwOp::*;
    let op = edit[inst].op;
    let operands = edit.copy_operands(inst);
    let mut build = edit.before(inst, Origin::Replaces(inst));
    Ok(match op {
        Op::Load(_) => Action::Load(ty),
        Op::Store(_) => Action::Store(build.zext(operands[0], ty)),
        Op::AtomicRmw(Sub, _) => Action::Update(Add, build.neg(operands[1])),
        Op::AtomicRmw(op @ (Xchg | Add | And | Or | Xor | Max | Min | UMax | UMin), _) => {
            Action::Update(op, operands[1])
        }
        Op::AtomicRmw(op, _) => return Err(build.unsupported(format!("a shader has no atomic `{}`", op.name()))),
        _ => Action::CompareExchange(operands[1], operands[2]),
    })
}

/// The atomic operations of a shader are relaxed, so any ordering but `spared` takes a fence.
fn fence(build: &mut Builder, ordering: Ordering, spared: Ordering) {
    if ordering > Ordering::Monotonic && ordering != spared {
        let flags = build.i32(barrier::DEVICE | barrier::SHARED);
        ShaderOp::Barrier.build(build, Type::VOID, &[flags]);
    }
}
