//! Loads, stores and atomic updates, in the widths that their place has.

use smallvec::SmallVec;
use throughline_ir::edit::{Builder, Editor, Origin};
use throughline_ir::{Access, Align, BinaryOp, Inst, IntPredicate, Op, Ordering, Result, RmwOp, Type, Value};

use super::offset::{advance, divide_offset, known_alignment};
use super::pointers::Pointer;
use super::variables::Layout;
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
        None => Err(edit.error(inst, format!("a shader cannot keep `{}` in memory", edit.module.display_type(ty)))),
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
        let stated = edit.module.align_or_natural(edit[inst].op.access().unwrap_or_default().align, ty);
        // Clang says `align 1` of the members of HLSL's structs, which are never misaligned.
        let promised = if self.is_kernel { 1 } else { edit.module.store_size(edit.module.types.scalar(ty)).min(4) };
        known.max(stated.bytes().unwrap_or(1).clamp(promised, 64) as u32)
    }

    pub(super) fn lower_access(&mut self, edit: &mut Editor, inst: Inst, address: Value) -> Result<()> {
        let (pointer, ty) = (self.pointer(edit, inst, address)?, stored_type(edit, inst)?);
        let (op, align) = (edit[inst].op, self.alignment(edit, inst, pointer.offset, ty));
        let access = op.access().unwrap_or_default();
        let mut targets = self.targets(edit, address);
        let is_lost = targets.is_empty();
        if !matches!(op, Op::Load(_)) {
            targets.retain(|&mut number| self.is_writable(number));
        }
        if targets.is_empty() && !is_lost {
            return Err(edit.error(inst, "a write to memory that can only be read"));
        }
        let action = action_of(edit, inst, ty)?;
        fence(&mut edit.instead_of(inst), access.ordering, Ordering::Acquire);
        let mut result = match action {
            // The pointer is null or undefined, so this never runs.
            _ if is_lost => (!matches!(op, Op::Store(_))).then(|| edit.module.poison(ty)),
            _ => dispatch(edit, inst, pointer.root, &targets, |build, case| {
                self.access_place(
                    build,
                    targets[case],
                    pointer,
                    action,
                    Access { align: Align::new(align.into()), ..access },
                )
            })?,
        };
        let (result_type, mut build) = (edit[inst].ty, edit.instead_of(inst));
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
        action: Action,
        access: Access,
    ) -> Result<Option<Value>> {
        let cells = match self.places[number as usize] {
            Place::Resource(position) => {
                let resource = &mut self.interface.resources[position as usize];
                resource.is_volatile |= access.volatile && matches!(resource.kind, ResourceKind::Buffer { .. });
                resource.is_coherent |= resource.is_volatile;
                let operands = [build.i32(position), pointer.index];
                let handle = ShaderOp::Handle.build(build, Type::PTR, &operands);
                match resource.kind {
                    ResourceKind::Image(image) => return texel::access(build, handle, image, pointer, action),
                    ResourceKind::Sampler { .. } => return Err(build.error("a sampler is used as memory")),
                    ResourceKind::Buffer { .. } => Cells::Buffer(handle, self.rules),
                    _ => Cells::Buffer(
                        handle,
                        MemoryRules { indexes_buffers: self.rules.indexes_buffers, ..MemoryRules::WORDS },
                    ),
                }
            }
            _ => Cells::Variable(self.layouts[&number], access.volatile),
        };
        let (offset, align) = (pointer.offset, access.align.bytes().unwrap_or(1) as u32);
        let is_atomic = access.is_atomic() && cells.is_shared() && self.is_writable(number);
        let (ty, action) = match action {
            Action::Load(ty) if !is_atomic => return Ok(Some(cells.load(build, ty, offset, align))),
            Action::Store(value) if !is_atomic => {
                cells.store(build, value, offset, align);
                return Ok(None);
            }
            Action::Load(ty) => {
                let integer = integer_like(build, ty);
                (ty, Action::Update(RmwOp::Or, build.int(integer, 0)))
            }
            Action::Store(value) => (Type::VOID, Action::Update(RmwOp::Xchg, value)),
            Action::Update(_, value) | Action::CompareExchange(value, _) => (build.type_of(value), action),
        };
        if !matches!(action.ty(build), Type::I32 | Type::I64 | Type::F32 | Type::F64) {
            return Err(build.error("a shader has atomic operations only on 32 and 64 bits"));
        }
        if !cells.is_shared() {
            return Err(build.error("a shader has no atomic operations on private memory"));
        }
        let old = cells.update(build, offset, action);
        Ok((ty != Type::VOID).then(|| build.bitcast(old, ty)))
    }
}

fn action_of(edit: &mut Editor, inst: Inst, ty: Type) -> Result<Action> {
    use RmwOp::*;
    let (op, operands) = (edit[inst].op, edit.copy_operands(inst));
    let mut build = edit.before(inst, Origin::Replaces(inst));
    Ok(match op {
        Op::Load(_) => Action::Load(ty),
        Op::Store(_) => Action::Store(build.zext(operands[0], ty)),
        Op::AtomicRmw(Sub, _) => Action::Update(Add, build.neg(operands[1])),
        Op::AtomicRmw(op @ (Xchg | Add | And | Or | Xor | Max | Min | UMax | UMin), _) => {
            Action::Update(op, operands[1])
        }
        Op::AtomicRmw(op, _) => return Err(build.error(format!("a shader has no atomic `{}`", op.name()))),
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

fn integer_like(build: &mut Builder, ty: Type) -> Type {
    let bits = build.module().bits_of(ty);
    build.types().int(bits as u32)
}

fn as_integer(build: &mut Builder, value: Value) -> Value {
    let ty = integer_like(build, build.type_of(value));
    build.bitcast(value, ty)
}

/// An atomic update of a buffer or an image. `place` is an offset, or coordinates.
pub(super) fn update_resource(build: &mut Builder, handle: Value, place: Value, action: Action) -> Value {
    let (op, first, second) = match action {
        Action::Update(op, value) => (ShaderOp::Atomic, build.i32(op as u32), as_integer(build, value)),
        Action::CompareExchange(expected, new) => (ShaderOp::CompareExchange, expected, new),
        Action::Load(_) | Action::Store(_) => unreachable!("the action is an update"),
    };
    op.build(build, build.type_of(second), &[handle, place, first, second])
}

/// Memory as a row of units.
#[derive(Clone, Copy)]
enum Cells {
    Buffer(Value, MemoryRules),
    /// With whether the access is volatile.
    Variable(Layout, bool),
}

impl Cells {
    fn is_shared(self) -> bool {
        !matches!(self, Self::Variable(Layout { is_shared: false, .. }, _))
    }

    /// The size of the units that serve an access of `size` bytes.
    fn unit(self, build: &mut Builder, offset: Value, size: u32, align: u32) -> u32 {
        match self {
            Self::Buffer(_, rules) if size.min(align) < rules.narrowest_in_buffers => 4,
            Self::Buffer(_, rules) => size.min(align).min(rules.widest_in_buffers),
            Self::Variable(layout, _) => layout.unit_size(build.module(), offset),
        }
    }

    fn moves_whole(self, build: &mut Builder, vector: Type, lanes: u32, align: u32) -> bool {
        let size = build.module().store_size(vector) as u32;
        match self {
            Self::Buffer(_, rules) => {
                let is_native = (rules.narrowest_in_buffers..=rules.widest_in_buffers).contains(&(size / lanes));
                rules.buffer_vectors && is_native && matches!(lanes, 2 | 4) && align >= size
            }
            Self::Variable(layout, _) => layout.has_vectors(build.module(), vector, align),
        }
    }

    fn read(self, build: &mut Builder, ty: Type, offset: Value, align: u32) -> Value {
        match self {
            Self::Buffer(handle, rules) => {
                let place = place_in_buffer(build, rules, offset, ty);
                ShaderOp::BufferLoad.build(build, ty, &[handle, place])
            }
            Self::Variable(layout, volatile) => {
                let (address, held) = layout.address(build, offset, ty, align);
                let value = build.load(held, address, Access { volatile, ..Access::default() });
                build.bitcast(value, ty)
            }
        }
    }

    fn write(self, build: &mut Builder, value: Value, offset: Value, align: u32) {
        match self {
            Self::Buffer(handle, rules) => {
                let place = place_in_buffer(build, rules, offset, build.type_of(value));
                ShaderOp::BufferStore.build(build, Type::VOID, &[handle, place, value]);
            }
            Self::Variable(layout, volatile) => {
                let (address, held) = layout.address(build, offset, build.type_of(value), align);
                let value = build.bitcast(value, held);
                build.store(value, address, Access { volatile, ..Access::default() });
            }
        }
    }

    fn update(self, build: &mut Builder, offset: Value, action: Action) -> Value {
        let layout = match self {
            Self::Buffer(handle, rules) => {
                let place = place_in_buffer(build, rules, offset, action.ty(build));
                return update_resource(build, handle, place, action);
            }
            Self::Variable(layout, _) => layout,
        };
        let (address, ty) = layout.address(build, offset, Type::VOID, 1);
        let align = Align::new(build.module().size_of(ty));
        let access = Access { align, ordering: Ordering::Monotonic, ..Access::default() };
        match action {
            Action::Update(op, value) => {
                let value = as_integer(build, value);
                build.inst(Op::AtomicRmw(op, access), ty, &[address, value]).into()
            }
            Action::CompareExchange(expected, new) => {
                let pair = build.types().literal_struct(&[ty, Type::I1], false);
                let op = Op::CmpXchg { access, failure: Ordering::Monotonic, weak: false };
                let pair = build.inst(op, pair, &[address, expected, new]);
                build.extract_value(pair.into(), &[0])
            }
            Action::Load(_) | Action::Store(_) => unreachable!("the action is an update"),
        }
    }

    /// The type and the number of the pieces that an access must be cut into, if it must.
    fn pieces(self, build: &mut Builder, ty: Type, offset: Value, align: u32) -> Option<(Type, u32)> {
        if let Some(lanes) = build.types().lanes(ty) {
            return (!self.moves_whole(build, ty, lanes, align)).then(|| (build.types().scalar(ty), lanes));
        }
        let size = build.module().store_size(ty) as u32;
        let piece = self.unit(build, offset, size, align).min(align);
        (piece < size).then(|| (build.types().int(8 * piece), size / piece))
    }

    /// For a scalar that is only part of a unit: the unit's type and offset, and the scalar's first bit.
    fn surroundings(self, build: &mut Builder, ty: Type, offset: Value, align: u32) -> Option<(Type, Value, Value)> {
        let size = build.module().store_size(ty) as u32;
        let unit = Some(self.unit(build, offset, size, align)).filter(|&unit| unit > size)?;
        let word = build.types().int(8 * unit);
        if align >= unit {
            return Some((word, offset, build.int(word, 0)));
        }
        let start = build.binary_imm(BinaryOp::And, offset, !(unit - 1));
        let byte = build.binary_imm(BinaryOp::And, offset, unit - 1);
        let bit = build.binary_imm(BinaryOp::Shl, byte, 3);
        Some((word, start, build.resize(bit, word, false)))
    }

    fn load(self, build: &mut Builder, ty: Type, offset: Value, align: u32) -> Value {
        if let Some((piece, count)) = self.pieces(build, ty, offset, align) {
            let size = build.module().store_size(piece) as u32;
            let pieces: SmallVec<[Value; 8]> = (0..count)
                .map(|index| {
                    let offset = advance(build, offset, index * size);
                    self.load(build, piece, offset, alignment_at(align, index * size))
                })
                .collect();
            return assemble(build, ty, &pieces);
        }
        let Some((word, start, bit)) = self.surroundings(build, ty, offset, align) else {
            return self.read(build, ty, offset, align);
        };
        let word = self.read(build, word, start, 1);
        let (shifted, integer) = (build.lshr(word, bit), integer_like(build, ty));
        let bits = build.trunc(shifted, integer);
        build.bitcast(bits, ty)
    }

    fn store(self, build: &mut Builder, value: Value, offset: Value, align: u32) {
        let ty = build.type_of(value);
        if let Some((piece, count)) = self.pieces(build, ty, offset, align) {
            let size = build.module().store_size(piece) as u32;
            for (piece, index) in take_apart(build, value, piece, count).into_iter().zip(0..) {
                let offset = advance(build, offset, index * size);
                self.store(build, piece, offset, alignment_at(align, index * size));
            }
            return;
        }
        let Some((word, start, bit)) = self.surroundings(build, ty, offset, align) else {
            return self.write(build, value, offset, align);
        };
        let ones = (1u64 << build.module().bits_of(ty)) - 1;
        let (bits, ones) = (as_integer(build, value), build.int(word, ones));
        let (bits, mask) = (build.zext(bits, word), build.shl(ones, bit));
        let (bits, others) = (build.shl(bits, bit), build.not(mask));
        if self.is_shared() {
            // Other work-items may be writing the rest of the word.
            self.update(build, start, Action::Update(RmwOp::And, others));
            self.update(build, start, Action::Update(RmwOp::Or, bits));
        } else {
            let old = self.read(build, word, start, 1);
            let kept = build.and(old, others);
            let new = build.or(kept, bits);
            self.write(build, new, start, 1);
        }
    }
}

fn place_in_buffer(build: &mut Builder, rules: MemoryRules, offset: Value, ty: Type) -> Value {
    let size = build.module().store_size(ty) as u32;
    if rules.indexes_buffers { divide_offset(build, offset, size).0 } else { offset }
}

fn alignment_at(align: u32, bytes: u32) -> u32 {
    1 << (align | bytes).trailing_zeros()
}

/// The vector with these lanes, or the scalar with these bits, lowest first.
fn assemble(build: &mut Builder, ty: Type, pieces: &[Value]) -> Value {
    let piece = build.type_of(pieces[0]);
    if build.types().lanes(ty).is_some() {
        return build.compose(ty, pieces);
    }
    if ty == Type::F64 && piece == Type::I32 {
        let halves = build.types().vector(piece, 2);
        let halves = build.compose(halves, pieces);
        return build.bitcast(halves, ty);
    }
    let (integer, bits) = (integer_like(build, ty), build.module().bits_of(piece));
    let mut whole = build.int(integer, 0);
    for (&piece, index) in pieces.iter().zip(0..) {
        let wide = build.zext(piece, integer);
        let placed = build.binary_imm(BinaryOp::Shl, wide, index * bits);
        whole = build.or(whole, placed);
    }
    build.bitcast(whole, ty)
}

fn take_apart(build: &mut Builder, mut value: Value, piece: Type, count: u32) -> SmallVec<[Value; 8]> {
    if build.type_of(value) == Type::F64 && piece == Type::I32 {
        let halves = build.types().vector(piece, 2);
        value = build.bitcast(value, halves);
    }
    let ty = build.type_of(value);
    if build.types().lanes(ty).is_some() {
        return (0..count).map(|lane| build.member(value, lane)).collect();
    }
    let (whole, bits) = (as_integer(build, value), build.module().bits_of(piece));
    (0..u64::from(count))
        .map(|index| {
            let shifted = build.binary_imm(BinaryOp::LShr, whole, index * bits);
            build.trunc(shifted, piece)
        })
        .collect()
}
