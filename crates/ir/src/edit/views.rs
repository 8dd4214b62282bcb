//! Other ways to show a variable, for debuggers that would misread its memory or cannot follow a pointer.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Editor;
use super::slots::Placement;
use crate::metadata::dwarf::{encoding, op, tag};
use crate::metadata::{Field, Fragment, Kind, Leaf, is_identity, split_fragment};
use crate::{BinaryOp, Block, Inst, Md, Module, Op, Record, RecordId, RecordKind, Type, Value};

/// An instruction that reads or writes a variable's memory.
#[derive(Clone, Copy)]
pub struct Touch {
    /// A load, or anything that may write.
    pub inst: Inst,
    /// In bits from the start of that memory, if it is constant.
    pub offset: Option<u64>,
    /// What it does there.
    pub movement: Movement,
}

/// What a [`Touch`] moves.
#[derive(Clone, Copy)]
pub enum Movement {
    /// Its result is what the memory holds.
    Load,
    /// The memory holds this value after it.
    Store(Value),
    /// It may write anything.
    Unknown,
}

impl Module {
    /// A new local variable like `model`, with `prefix` and `suffix` around its name.
    pub fn view_of_variable(&mut self, model: Md, prefix: &str, suffix: &str) -> Md {
        let name = [prefix, &self.strings.text(self.metadata.string(model, Field::Name)), suffix].concat();
        let name = self.md_string(&name);
        let view = self.metadata.duplicate(model, false);
        self.metadata.set(view, Field::Name, name);
        self.metadata.set(view, Field::Arg, Md::NULL);
        self.metadata.set(view, Field::Flags, Md::NULL);
        view
    }

    /// Gives a variable a struct type whose members are its leaves, so that one index selects each.
    /// A vector stays one member if it is among `pieces`.
    pub fn flatten_variable(&mut self, variable: Md, pieces: &FxHashSet<Fragment>) {
        let old = self.metadata.underlying_type(self.metadata.get(variable, Field::Type));
        let Some(leaves) = self.metadata.leaves(old, &self.strings) else { return };
        let is_scalar_or_vector = |leaf: &Leaf| leaf.vector.as_deref().unwrap_or(leaf).ty == old;
        if leaves.first().is_none_or(is_scalar_or_vector) {
            return;
        }
        let file = self.metadata.file_of(variable);
        let mut members = Vec::new();
        let mut vector = None;
        for leaf in &leaves {
            if vector.is_some_and(|vector| leaf.place.overlaps(vector)) {
                continue;
            }
            let whole = leaf.vector.as_deref().filter(|whole| pieces.contains(&whole.place));
            vector = whole.map(|whole| whole.place);
            let Leaf { place, ty, path, .. } = whole.unwrap_or(leaf);
            let name = self.md_string(path.trim_start_matches('.'));
            let [tag, offset, bits] = [tag::MEMBER, place.offset, place.bits].map(|number| self.metadata.int(number));
            let fields = [Field::Tag, Field::Name, Field::BaseType, Field::Offset, Field::Size, Field::File];
            let fields: Vec<_> = fields.into_iter().zip([tag, name, *ty, offset, bits, file]).collect();
            members.push(self.metadata.build(Kind::DerivedType, false, &fields));
        }
        let metadata = &mut self.metadata;
        let [name, size] = [Field::Name, Field::Size].map(|field| (field, metadata.get(old, field)));
        let elements = (Field::Elements, metadata.tuple(&members));
        let fields = [name, size, (Field::Tag, metadata.int(tag::STRUCTURE)), elements, (Field::File, file)];
        let flat = metadata.build(Kind::CompositeType, false, &fields);
        metadata.set(variable, Field::Type, flat);
    }

    pub(crate) fn basic_debug_type(&mut self, name: Md, bits: u64, encoding: u64) -> Md {
        let [tag, bits, encoding] = [tag::BASE_TYPE, bits, encoding].map(|number| self.metadata.int(number));
        let fields = [(Field::Tag, tag), (Field::Name, name), (Field::Size, bits), (Field::Encoding, encoding)];
        self.metadata.build(Kind::BasicType, false, &fields)
    }
}

impl Editor<'_> {
    /// The accesses to each slot and global, in code whose addresses are those or one `getelementptr` of them.
    pub fn touches(&self) -> FxHashMap<Value, Vec<Touch>> {
        let mut touches = FxHashMap::<Value, Vec<Touch>>::default();
        for inst in self.all_insts() {
            let Some(position) = self[inst].op.address_position() else { continue };
            let address = self.operand(inst, position);
            let (base, step) = match self.op_of(address) {
                Some(Op::Gep(_)) => {
                    (self.operand(address.inst(), 0), self.module.constant_offset(self, address.inst()))
                }
                _ => (address, Some(0)),
            };
            let (root, start) = self.module.constant_base(base);
            let bytes = step.and_then(|step| u64::try_from(step.checked_add(start)?).ok());
            let movement = match self[inst].op {
                Op::Load(_) => Movement::Load,
                Op::Store(_) => Movement::Store(self.operand(inst, 0)),
                _ => Movement::Unknown,
            };
            let offset = bytes.and_then(|bytes| bytes.checked_mul(8));
            touches.entry(root).or_default().push(Touch { inst, offset, movement });
        }
        touches
    }

    /// The memory that holds too many variables to describe each by its touches. Inlined calls share their arrays,
    /// and every variable there would follow the stores to all the others.
    pub fn crowded_slots(&self) -> FxHashSet<Value> {
        const MOST_TENANTS: usize = 16;
        let mut tenants = FxHashMap::<Value, usize>::default();
        for id in self.records().filter(|&id| self[id].kind == RecordKind::Declare) {
            self.record_values(id).iter().for_each(|&address| *tenants.entry(address).or_default() += 1);
        }
        tenants.into_iter().filter(|&(_, count)| count > MOST_TENANTS).map(|(address, _)| address).collect()
    }

    /// Makes a record describe `variable`, which must have the same scope as its own.
    pub fn show_as(&mut self, id: RecordId, variable: Md) {
        self.body_mut().records.table[id].variable = variable;
    }

    /// Declares a global, which the `DIGlobalVariable` `node` describes, as a local variable of this function,
    /// with `suffix` after its name.
    pub fn declare_as_local(&mut self, address: Value, node: Md, suffix: &str) -> Option<RecordId> {
        let scope = self.module.subprogram(self.function).some()?;
        let first = self.first(self.entry())?;
        let location = self.line_zero();
        let name = self.module.strings.text(self.module.metadata.string(node, Field::Name)).into_owned() + suffix;
        let name = (Field::Name, self.module.md_string(&name));
        let metadata = &mut self.module.metadata;
        let ty = (Field::Type, metadata.get(node, Field::Type));
        let [file, line] = [Field::File, Field::Line].map(|field| (field, metadata.get(scope, field)));
        let variable = metadata.build(Kind::LocalVariable, false, &[name, ty, file, line, (Field::Scope, scope)]);
        let expression = metadata.expression(&[]);
        let record = Record::new(&mut self.module.ledger, RecordKind::Declare, variable, expression, location);
        let anchor =
            self.insts(self.entry()).find(|&inst| !matches!(self[inst].op, Op::Alloca { .. })).unwrap_or(first);
        self.body_mut().add_record(anchor, true, record, &[address]);
        self.records_before(anchor).next()
    }

    /// Removes declares whose variables [`Self::describe_by_touches`] has taken over.
    pub fn remove_declares(&mut self, declares: &FxHashSet<RecordId>) {
        if !declares.is_empty() {
            self.body_mut().retain_records(|id| !declares.contains(&id));
        }
    }

    /// Gives the members of a declared variable the values that are stored to them and loaded from them.
    /// Returns whether those tell all that its memory does.
    pub fn describe_by_touches(&mut self, declare: RecordId, touches: &[Touch]) -> bool {
        self.follow_touches(declare, touches, false)
    }

    /// The same for memory that other threads write too, so that every load has something new to tell.
    pub fn describe_shared_by_touches(&mut self, declare: RecordId, touches: &[Touch]) {
        self.follow_touches(declare, touches, true);
    }

    fn follow_touches(&mut self, declare: RecordId, touches: &[Touch], is_shared: bool) -> bool {
        let model = Record { kind: RecordKind::Value, detail: None, ..self[declare] };
        let metadata = &self.module.metadata;
        let (Some(leaves), Some(placement)) = (
            metadata.leaves(metadata.get(model.variable, Field::Type), &self.module.strings),
            self.placement(declare, 0),
        ) else {
            return false;
        };
        if !placement.indirection.is_empty() {
            return false;
        }
        let unknown = self.module.poison(Type::I32);
        let (loads, stores): (Vec<Touch>, Vec<Touch>) =
            touches.iter().partition(|touch| matches!(touch.movement, Movement::Load));
        // The pieces whose value depends on the path, or is not known after some store.
        let mut unsettled = FxHashSet::from_iter(is_shared.then_some(placement.part));
        let mut homes = FxHashMap::<u64, Block>::default();
        for touch in stores {
            let pieces = self.pieces_at(touch, &placement, &leaves).unwrap_or_else(|| vec![(placement.part, None)]);
            let block = self.block_of(touch.inst);
            for (piece, value) in pieces {
                let is_constant = matches!(touch.movement, Movement::Store(stored) if stored.is_const());
                let is_lost = value.is_none() && (touch.offset.is_none() || !is_constant);
                if is_lost || *homes.entry(piece.offset).or_insert(block) != block {
                    unsettled.insert(piece);
                }
                let reason = "a store may have changed any part of it; copy the member that matters to a variable";
                let loss = value.is_none().then(|| self.module.ledger.log(model.origin, reason));
                self.describe_after(touch.inst, Record { loss, ..model }, piece, value.unwrap_or(unknown));
            }
        }
        if homes.is_empty() && unsettled.is_empty() {
            return false;
        }
        for touch in loads {
            for (piece, value) in self.pieces_at(touch, &placement, &leaves).unwrap_or_default() {
                if let Some(value) = value.filter(|_| unsettled.iter().any(|other| other.overlaps(piece))) {
                    self.describe_after(touch.inst, model, piece, value);
                }
            }
        }
        unsettled.is_empty()
    }

    /// The pieces of a variable that an access moves, each with its value if that is one of the code's.
    fn pieces_at<'l>(
        &mut self,
        touch: Touch,
        at: &Placement,
        leaves: &'l [Leaf],
    ) -> Option<Vec<(Fragment, Option<Value>)>> {
        let value = match touch.movement {
            Movement::Load => touch.inst.into(),
            Movement::Store(stored) => stored,
            Movement::Unknown => return None,
        };
        let ty = self.type_of(value);
        let moved = Fragment { offset: touch.offset?, bits: self.module.bits_of(ty) };
        let in_memory = |leaf: &'l Leaf| {
            let offset = leaf.place.offset.checked_sub(at.part.offset).filter(|&offset| offset < at.part.bits)?;
            Some((leaf, Fragment { offset: at.start.checked_add(offset)?, ..leaf.place }))
        };
        let held: Vec<_> = leaves.iter().filter_map(in_memory).filter(|held| held.1.overlaps(moved)).collect();
        if let (Some(lanes), Some(&(first, place))) = (self.module.types.lanes(ty), held.first())
            && let Some(vector) = &first.vector
            && let Some(&[count]) = self.module.metadata.dimensions(vector.ty).as_deref()
            && (place.offset, place.bits * u64::from(lanes), count) == (moved.offset, moved.bits, held.len() as u64)
        {
            return Some(vec![(vector.place, Some(value))]);
        }
        let piece = |(leaf, place): (&Leaf, Fragment)| {
            let is_inside = moved.offset <= place.offset && place.end() <= moved.end();
            let value = match self.module.as_bits(value) {
                _ if place == moved && self.module.types.lanes(ty).is_none() => Some(value),
                Some(bits) if is_inside && matches!(place.bits, 8 | 16 | 32) => {
                    let ty = self.module.types.int(place.bits as u32);
                    Some(self.module.int(ty, (bits >> (place.offset - moved.offset)) as u32))
                }
                // A debugger reads only as many of a value's low bits as the member has.
                None if place.offset == moved.offset && place.bits == 8 && ty == Type::I32 => Some(value),
                _ => None,
            };
            // A pointer in memory is a number that stands for no address.
            (leaf.place, value.filter(|_| !self.module.metadata.is_pointer_type(leaf.ty)))
        };
        Some(held.into_iter().map(piece).collect())
    }

    fn describe_after(&mut self, inst: Inst, model: Record, piece: Fragment, value: Value) {
        let expression = self.expression_for(model.variable, Default::default(), piece);
        let next = self.next(inst).expect("an access is no terminator");
        self.body_mut().add_record(next, true, Record { expression, ..model }, &[value]);
    }

    fn as_product(&self, value: Value) -> Option<(Value, u64)> {
        let inst = value.as_inst().filter(|&inst| self[inst].op == Op::Binary(BinaryOp::Mul))?;
        Some((self.operand(inst, 0), self.module.as_u64(self.operand(inst, 1))?))
    }

    /// Adds `NAME (offset)` beside each pointer variable that is ever past the start of its buffer.
    /// Where the code counts in elements of 4 bytes, say, it is `NAME (offset / 4)`.
    /// `offset_of` gives the `i32` that says how many bytes a pointer is into a buffer.
    pub fn describe_offsets(&mut self, offset_of: impl Fn(Value) -> Option<Value>) {
        let metadata = &self.module.metadata;
        let of_pointer = |id: RecordId| {
            let Record { kind, variable, expression, is_list, .. } = self[id];
            (kind == RecordKind::Value && metadata.is_pointer_type(metadata.get(variable, Field::Type))).then(|| {
                let words = metadata.operations(expression);
                let is_plain = !is_list && is_identity(words) && split_fragment(words).1.is_none();
                (id, self.record_values(id).first().filter(|_| is_plain).and_then(|&pointer| offset_of(pointer)))
            })
        };
        let records: Vec<(RecordId, Option<Value>)> = self.records().filter_map(of_pointer).collect();
        let mut scales = FxHashMap::<Md, u64>::default();
        for &(id, offset) in &records {
            if let Some(offset) = offset.filter(|&offset| !self.module.is_zero(offset)) {
                let scale = self.as_product(offset).map_or(1, |product| product.1);
                let known = scales.entry(self[id].variable).or_insert(scale);
                *known = if *known == scale { scale } else { 1 };
            }
        }
        let mut views = FxHashMap::default();
        for (id, offset) in records {
            let pointer = self[id].variable;
            let Some(&scale) = scales.get(&pointer) else { continue };
            let variable = *views.entry(pointer).or_insert_with(|| {
                let name = self.module.md_string("int");
                let ty = self.module.basic_debug_type(name, 32, encoding::SIGNED);
                let remark = if scale == 1 { " (offset)".to_owned() } else { format!(" (offset / {scale})") };
                let view = self.module.view_of_variable(pointer, "", &remark);
                self.module.metadata.set(view, Field::Type, ty);
                view
            });
            let offset =
                offset.map(|bytes| self.as_product(bytes).filter(|_| scale != 1).map_or(bytes, |product| product.0));
            let expression = self.module.metadata.expression(&[op::STACK_VALUE]);
            let record = Record { variable, expression, is_list: false, detail: None, ..self[id] };
            let offset = offset.unwrap_or_else(|| self.module.poison(Type::I32));
            self.put_record_after(Some(id), id, record, &[offset]);
        }
    }
}
