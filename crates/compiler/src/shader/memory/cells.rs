//! Memory as a row of units of one size. An access that is wider is cut up, and a narrower one is masked.

use smallvec::SmallVec;
use throughline_ir::edit::Builder;
use throughline_ir::{Access, Align, BinaryOp, Op, Ordering, RmwOp, Type, Value};

use super::MemoryRules;
use super::access::Action;
use super::offset::Offset;
use super::variables::Layout;
use crate::shader::{ResourceKind, ShaderOp};

/// The bytes that Direct3D reads of a constant buffer at once.
const ROW: u32 = 16;

pub(super) fn integer_like(build: &mut Builder, ty: Type) -> Type {
    let bits = build.module().bits_of(ty);
    build.types().int(bits as u32)
}

fn as_integer(build: &mut Builder, value: Value) -> Value {
    let ty = integer_like(build, build.type_of(value));
    build.bitcast(value, ty)
}

/// An atomic operation on a buffer or an image. `place` is an offset, or coordinates.
pub(super) fn update_resource(build: &mut Builder, handle: Value, place: Value, action: Action) -> Value {
    let (op, first, second) = match action {
        Action::Update(op, value) => (ShaderOp::Atomic, build.i32(op as u32), as_integer(build, value)),
        Action::CompareExchange(expected, new) => (ShaderOp::CompareExchange, expected, new),
        Action::Load(ty) => {
            let integer = integer_like(build, ty);
            return ShaderOp::AtomicLoad.build(build, integer, &[handle, place]);
        }
        Action::Store(_) => unreachable!("an atomic store is an exchange"),
    };
    op.build(build, build.type_of(second), &[handle, place, first, second])
}

/// How an operation says where in a buffer it works.
#[derive(Clone, Copy)]
pub(super) enum Addressing {
    Bytes,
    /// In values of the operation's own type.
    Values,
    /// An element of this size, and a byte in it.
    Elements(u32),
    /// A row, and a byte in it.
    Rows,
}

impl Addressing {
    pub fn of(kind: ResourceKind, rules: MemoryRules) -> Self {
        match kind {
            _ if rules.indexes_buffers => Self::Values,
            ResourceKind::Buffer { stride: stride @ 2.., .. } if rules.has_records => Self::Elements(stride),
            ResourceKind::Uniform { .. } if rules.has_records => Self::Rows,
            _ => Self::Bytes,
        }
    }

    fn place(self, build: &mut Builder, offset: Offset, ty: Type) -> Value {
        let size = build.module().store_size(ty) as u32;
        let (record, byte) = match self {
            Self::Bytes => return offset.word(build),
            Self::Values => return offset.divided(build, size).0,
            Self::Elements(stride) => offset.in_element(build, stride),
            Self::Rows => offset.divided(build, ROW),
        };
        let parts = [record, byte.word(build)];
        let pair = build.types().vector(Type::I32, 2);
        build.compose(pair, &parts)
    }
}

/// The record and the byte that a place was composed of. See [`MemoryRules::has_records`].
pub(crate) fn parts_of_place(build: &mut Builder, place: Value) -> [Value; 2] {
    let Some(last) = place.as_inst() else { return [0, 1].map(|lane| build.member(place, lane)) };
    [build.edit.operand(last, 0).inst(), last].map(|insertion| build.edit.operand(insertion, 1))
}

/// Memory as a row of units.
#[derive(Clone, Copy)]
pub(super) enum Cells {
    Buffer(Value, MemoryRules, Addressing),
    /// With whether the access is volatile.
    Variable(Layout, bool),
}

impl Cells {
    pub fn is_shared(self) -> bool {
        !matches!(self, Self::Variable(Layout { is_shared: false, .. }, _))
    }

    /// The size of the units that serve an access of `size` bytes.
    fn unit(self, build: &mut Builder, offset: Offset, size: u32, align: u32) -> u32 {
        match self {
            Self::Buffer(_, rules, _) if size.min(align) < rules.narrowest_in_buffers => 4,
            Self::Buffer(_, rules, _) => size.min(align).min(rules.widest_in_buffers),
            Self::Variable(layout, _) => layout.unit_size(build.module(), offset),
        }
    }

    fn moves_whole(self, build: &mut Builder, vector: Type, lanes: u32, offset: Offset, align: u32) -> bool {
        let size = build.module().store_size(vector) as u32;
        match self {
            Self::Buffer(_, _, Addressing::Rows) => {
                let byte = offset.parted(ROW).and_then(|(_, rest)| rest.known());
                size == 4 * lanes && byte.is_some_and(|byte| byte % 4 == 0 && byte as u32 + size <= ROW)
            }
            Self::Buffer(_, rules, _) => {
                let is_native = (rules.narrowest_in_buffers..=rules.widest_in_buffers).contains(&(size / lanes));
                let fits = if rules.indexes_buffers { lanes != 3 && align >= size } else { align >= size / lanes };
                rules.buffer_vectors && is_native && lanes <= 4 && fits
            }
            Self::Variable(layout, _) => layout.has_vectors(build.module(), vector, align),
        }
    }

    fn read(self, build: &mut Builder, ty: Type, offset: Offset, align: u32) -> Value {
        match self {
            Self::Buffer(handle, _, addressing) => {
                let place = addressing.place(build, offset, ty);
                ShaderOp::BufferLoad.build(build, ty, &[handle, place])
            }
            Self::Variable(layout, volatile) => {
                let (address, held) = layout.address(build, offset, ty, align);
                let value = build.load(held, address, Access { volatile, ..Access::default() });
                build.bitcast(value, ty)
            }
        }
    }

    fn write(self, build: &mut Builder, value: Value, offset: Offset, align: u32) {
        match self {
            Self::Buffer(handle, _, addressing) => {
                let place = addressing.place(build, offset, build.type_of(value));
                ShaderOp::BufferStore.build(build, Type::VOID, &[handle, place, value]);
            }
            Self::Variable(layout, volatile) => {
                let (address, held) = layout.address(build, offset, build.type_of(value), align);
                let value = build.bitcast(value, held);
                build.store(value, address, Access { volatile, ..Access::default() });
            }
        }
    }

    pub fn update(self, build: &mut Builder, offset: Offset, action: Action) -> Value {
        let layout = match self {
            Self::Buffer(handle, _, addressing) => {
                let place = addressing.place(build, offset, action.ty(build));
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
    fn pieces(self, build: &mut Builder, ty: Type, offset: Offset, align: u32) -> Option<(Type, u32)> {
        if let Some(lanes) = build.types().lanes(ty) {
            return (!self.moves_whole(build, ty, lanes, offset, align)).then(|| (build.types().scalar(ty), lanes));
        }
        let size = build.module().store_size(ty) as u32;
        let piece = self.unit(build, offset, size, align).min(align);
        (piece < size).then(|| (build.types().int(8 * piece), size / piece))
    }

    /// For a scalar that is only part of a unit: the unit's type and offset, and the scalar's first bit.
    fn surroundings(self, build: &mut Builder, ty: Type, offset: Offset, align: u32) -> Option<(Type, Offset, Value)> {
        let size = build.module().store_size(ty) as u32;
        let unit = Some(self.unit(build, offset, size, align)).filter(|&unit| unit > size)?;
        let word = build.types().int(8 * unit);
        if align >= unit {
            return Some((word, offset, build.int(word, 0)));
        }
        let (start, byte) = offset.aligned_down(build, unit);
        let bit = build.binary_imm(BinaryOp::Shl, byte, 3);
        Some((word, start, build.resize(bit, word, false)))
    }

    pub fn load(self, build: &mut Builder, ty: Type, offset: Offset, align: u32) -> Value {
        if let Some((piece, count)) = self.pieces(build, ty, offset, align) {
            let size = build.module().store_size(piece) as u32;
            let pieces: SmallVec<[Value; 8]> = (0..count)
                .map(|index| self.load(build, piece, offset.advanced(index * size), alignment_at(align, index * size)))
                .collect();
            return assemble(build, ty, &pieces);
        }
        let Some((word, start, bit)) = self.surroundings(build, ty, offset, align) else {
            return self.read(build, ty, offset, align);
        };
        let word = self.read(build, word, start, 1);
        let shifted = build.lshr(word, bit);
        let integer = integer_like(build, ty);
        let bits = build.trunc(shifted, integer);
        build.bitcast(bits, ty)
    }

    pub fn store(self, build: &mut Builder, value: Value, offset: Offset, align: u32) {
        let ty = build.type_of(value);
        if let Some((piece, count)) = self.pieces(build, ty, offset, align) {
            let size = build.module().store_size(piece) as u32;
            for (piece, index) in take_apart(build, value, piece, count).into_iter().zip(0..) {
                self.store(build, piece, offset.advanced(index * size), alignment_at(align, index * size));
            }
            return;
        }
        let Some((word, start, bit)) = self.surroundings(build, ty, offset, align) else {
            return self.write(build, value, offset, align);
        };
        let ones = (1u64 << build.module().bits_of(ty)) - 1;
        let bits = as_integer(build, value);
        let ones = build.int(word, ones);
        let bits = build.zext(bits, word);
        let mask = build.shl(ones, bit);
        let bits = build.shl(bits, bit);
        let others = build.not(mask);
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
    let integer = integer_like(build, ty);
    let bits = build.module().bits_of(piece);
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
    let whole = as_integer(build, value);
    let bits = build.module().bits_of(piece);
    (0..u64::from(count))
        .map(|index| {
            let shifted = build.binary_imm(BinaryOp::LShr, whole, index * bits);
            build.trunc(shifted, piece)
        })
        .collect()
}
