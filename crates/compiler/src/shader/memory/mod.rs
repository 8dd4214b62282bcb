//! Logical addressing: code without pointers as values.
//!
//! Each pointer becomes the number of its root and a byte offset. Each access goes straight to one root,
//! or switches over the roots that it may have. What is left of memory is:
//!
//! - `Buffer*`, `Texel*` and atomic [`ShaderOp`]s, whose handle is a `Handle` in the same block;
//! - loads, stores and integer atomics on a variable, or on one `getelementptr` of it. A variable is an
//!   `alloca` in the entry block or a global. Its type is a scalar, a vector that is only used whole, or a
//!   flat array of scalars, unless [`MemoryRules::keeps_shapes`].
//!
//! A pointer that may be a mere number is an integer as well, which reaches memory only as a device address.
//!
//! The input must be legalised: no aggregate values, `mem*` calls or integers of odd widths.

mod access;
mod addresses;
mod cells;
mod coherence;
mod flat;
mod offset;
mod packing;
mod pointers;
mod shape;
mod texel;
mod uniformity;
mod variables;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use throughline_ir::analysis::{Cfg, Roots, World};
use throughline_ir::edit::{Builder, Editor, Origin};
use throughline_ir::{Constant, GlobalId, Inst, LocalTable, Machine, Op, Result, Space, Type, Value, limits};

pub(crate) use cells::parts_of_place;
use offset::Offset;
pub(crate) use packing::pack_narrow_lanes;
use pointers::Pointer;
pub(super) use shape::write_bytes;
use variables::Layout;

use super::{Interface, Purpose, ResourceKind, ShaderOp};
use crate::source::space;

/// What a target can do with memory. Sizes are in bytes; anything narrower or wider is emulated.
#[derive(Clone, Copy)]
pub(crate) struct MemoryRules {
    pub narrowest_in_buffers: u32,
    pub widest_in_buffers: u32,
    pub narrowest_in_variables: u32,
    /// Whether one access to a buffer can move a vector. With `indexes_buffers`, only an aligned one of two or four lanes.
    pub buffer_vectors: bool,
    /// Whether buffer operations count in values of their own type, rather than in bytes.
    pub indexes_buffers: bool,
    /// Whether a place in a structured or a constant buffer is a vector of two: an element or a row, and a byte in that.
    pub has_records: bool,
    /// Whether a buffer has an atomic load. If not, an update that changes nothing stands in.
    pub atomic_loads: bool,
    /// How many members a constant array can have.
    pub longest_constant: u64,
    /// The address space for the globals that are not shared.
    pub private_space: Space,
    /// Whether variables keep their arrays, vectors and structs where every access allows. Debuggers that
    /// go by a variable's type need that to show its memory.
    pub keeps_shapes: bool,
}

impl MemoryRules {
    /// The least that a target can have.
    pub const WORDS: Self = Self {
        narrowest_in_buffers: 4,
        widest_in_buffers: 4,
        narrowest_in_variables: 4,
        buffer_vectors: false,
        indexes_buffers: false,
        has_records: false,
        atomic_loads: false,
        longest_constant: u64::MAX,
        private_space: crate::source::space::PRIVATE,
        keeps_shapes: false,
    };
}

/// What a root stands for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Place {
    Null,
    Resource(u32),
    /// An `alloca`, or the address of a global.
    Variable(Value),
}

/// Lowers the pointers of every entry point.
pub(crate) fn lower_pointers(
    module: &mut throughline_ir::Module,
    interface: &mut Interface,
    rules: MemoryRules,
) -> Result<()> {
    let mut globals = FxHashMap::default();
    let mut room = limits::ADDED_INSTRUCTIONS;
    for entry in 0..interface.entries.len() {
        let mut edit = module.edit(interface.entries[entry].function);
        crate::passes::simplify_cfg::remove_unreachable(&mut edit);
        flat::spell_out_steps_from_null(&mut edit);
        let is_step = |inst: Inst| ShaderOp::of(edit[inst].op) == Some(ShaderOp::Element);
        let is_foreign = |root: Value| match edit.module.as_global(root) {
            Some(global) => interface.members.contains_key(&global) || interface.globals.offsets.contains_key(&global),
            None => !matches!(edit.op_of(root), Some(Op::Alloca { .. })),
        };
        let roots = Roots::in_world(edit.module, &edit, &World { is_step: &is_step, is_foreign: &is_foreign });
        if let Some(inst) = roots.overflow {
            return Err(edit.limit(inst, format!("this pointer may lead to more than {} objects", limits::ROOTS)));
        }
        let bound = edit.inst_bound() + room;
        let mut lowering = Lowering {
            entry,
            is_kernel: interface.entries[entry].is_kernel,
            interface,
            rules,
            roots,
            places: vec![Place::Null],
            numbers: FxHashMap::from_iter([(Place::Null, 0)]),
            pointers: LocalTable::default(),
            offsets: FxHashMap::default(),
            flats: LocalTable::default(),
            narrow_bases: addresses::NarrowBases::default(),
            globals_buffer: None,
            orders_resources: false,
            stand_ins: LocalTable::default(),
            layouts: FxHashMap::default(),
            globals: &mut globals,
        };
        lowering.run(&mut edit, bound)?;
        room = bound.saturating_sub(edit.inst_bound());
    }
    Ok(())
}

struct Lowering<'a> {
    interface: &'a mut Interface,
    rules: MemoryRules,
    entry: usize,
    is_kernel: bool,
    roots: Roots,
    /// The places by their root numbers, and the other way round.
    places: Vec<Place>,
    numbers: FxHashMap<Place, u32>,
    pointers: LocalTable<Option<Pointer>>,
    /// The offsets of the pointers that address arithmetic has made, term by term.
    offsets: FxHashMap<Value, Offset>,
    /// The addresses of the pointers that may be numbers.
    flats: LocalTable<Option<Value>>,
    narrow_bases: addresses::NarrowBases,
    /// It is bound when the code first comes to one of its variables.
    globals_buffer: Option<u32>,
    /// Whether a barrier, a fence or an atomic operation orders the accesses to resources.
    orders_resources: bool,
    stand_ins: LocalTable<bool>,
    layouts: FxHashMap<u32, Layout>,
    /// The globals that stand in for one of the input with another type, which entry points share.
    globals: &'a mut FxHashMap<(GlobalId, Type), GlobalId>,
}

impl Lowering<'_> {
    /// The function may grow to `bound` instructions.
    fn run(&mut self, edit: &mut Editor, bound: usize) -> Result<()> {
        let first_new = edit.inst_bound();
        let plain = variables::gather_slots(edit)?;
        let order: Vec<Inst> = Cfg::new(edit).reverse_postorder().iter().flat_map(|&block| edit.insts(block)).collect();
        let is_plain = |value: Value| plain[value];
        self.number_places(edit, &order, is_plain);
        let users = self.split_pointers(edit, &order, is_plain)?;
        self.lay_out_variables(edit, &users)?;
        self.describe_offsets(edit);
        // Backwards, since splitting a block costs the length of its tail.
        for &user in users.iter().rev() {
            match edit[user].op.address_position() {
                Some(position) => self.lower_access(edit, user, edit.operand(user, position))?,
                None => self.lower_handle_user(edit, user)?,
            }
            edit.check_growth(user, bound)?;
        }
        for &inst in order.iter().rev() {
            let is_slot = matches!(edit[inst].op, Op::Alloca { .. });
            if edit.contains(inst) && !is_slot && edit.module.is_reference(edit[inst].ty) {
                // A shader's pointers have no address space to tell them apart.
                if edit[inst].op == Op::Cast(throughline_ir::CastOp::AddrSpaceCast) {
                    let source = edit.operand(inst, 0);
                    if matches!(edit.op_of(source), Some(Op::Alloca { .. })) {
                        edit.describe_by(inst, source);
                    }
                }
                edit.erase(inst);
            }
        }
        self.replace_slots(edit, &order, is_plain);
        offset::share_arithmetic(edit, first_new);
        // Offsets are worked out for every pointer, and many turn out not to be needed.
        for inst in (first_new..edit.inst_bound()).rev().map(Inst::new) {
            let is_arithmetic = matches!(
                edit[inst].op,
                Op::Binary(_) | Op::Cast(_) | Op::Select | Op::Phi | Op::ICmp(_) | Op::ExtractElement
            );
            if is_arithmetic && edit.contains(inst) && self.is_spare(edit, inst) {
                edit.erase(inst);
            }
        }

        coherence::settle(self.interface, self.entry, self.orders_resources);
        uniformity::settle(edit, self.interface, bound)
    }

    /// A pointer into one buffer shows as its offset, for as long as the code has a use for that.
    fn describe_offsets(&self, edit: &mut Editor) {
        let in_buffer = |value: Value| {
            let pointer = self.pointers[value].filter(|_| self.flats[value].is_none())?;
            let place = self.places.get(edit.module.as_u64(pointer.root)? as usize)?;
            matches!(place, Place::Resource(_)).then_some((value, pointer.offset))
        };
        let values = edit.records().flat_map(|record| edit.record_values(record)).filter(|value| !value.is_const());
        let offsets: FxHashMap<Value, Value> = values.copied().filter_map(in_buffer).collect();
        if !offsets.is_empty() {
            edit.describe_offsets(|pointer| offsets.get(&pointer).copied());
        }
    }

    /// Whether this is unused, and no stand-in for a value of the input.
    fn is_spare(&self, edit: &Editor, inst: Inst) -> bool {
        !self.stand_ins[inst.into()] && edit.uses(inst).all(|used| used.user == inst)
    }

    /// Notes that `value` takes the place of `inst`, so that it stays even if it is unused.
    fn replace(&mut self, edit: &mut Editor, inst: Inst, value: Option<Value>) {
        let Some(value) = value else { return edit.erase(inst) };
        if !value.is_const() {
            self.stand_ins[value] = true;
        }
        edit.replace(inst, value);
    }

    /// Numbers the places as the code comes to them, so that no number depends on how the input was read.
    fn number_places(&mut self, edit: &Editor, order: &[Inst], is_plain: impl Fn(Value) -> bool) {
        for &operand in order.iter().flat_map(|&inst| edit.operands(inst)) {
            if edit.module.is_reference(edit.type_of(operand)) && !is_plain(operand) {
                self.locate(edit, edit.module.constant_base(operand).0);
            }
        }
        let revives = |&inst: &Inst| {
            edit.module.types.is_pointer(edit[inst].ty)
                && matches!(edit[inst].op, Op::Load(_) | Op::Cast(throughline_ir::CastOp::IntToPtr))
        };
        // Then those that only tables of pointers name.
        let mut next = if order.iter().any(revives) { 0 } else { self.places.len() };
        while let Some(&place) = self.places.get(next) {
            next += 1;
            let Place::Variable(variable) = place else { continue };
            let Some(first) = edit.module.as_global(variable).and_then(|id| edit.module[id].initializer) else {
                continue;
            };
            for (_, address) in edit.module.addresses_in(first) {
                self.locate(edit, addresses::origin_of(edit.module, address).0);
            }
        }
    }

    /// The number of a root, and the offset that it has in its place.
    fn locate(&mut self, edit: &Editor, root: Value) -> Option<(u32, u32)> {
        let (place, offset) = match (edit.module.constant(root), edit.op_of(root)) {
            (Some(Constant::Zero), _) => (Place::Null, 0),
            (Some(Constant::Global(global)), _) if self.interface.globals.offsets.contains_key(&global) => {
                let bind = || self.interface.add_hidden_buffer(self.entry, "globals", Purpose::Globals);
                let buffer = *self.globals_buffer.get_or_insert_with(bind);
                (Place::Resource(buffer), self.interface.globals.offsets[&global])
            }
            (Some(Constant::Global(global)), _) if edit.module[global].is_variable() => {
                let member = self.interface.members.get(&global);
                member.map_or((Place::Variable(root), 0), |&(resource, offset)| (Place::Resource(resource), offset))
            }
            (_, Some(Op::Alloca { .. })) => (Place::Variable(root), 0),
            (_, Some(op)) if ShaderOp::of(op) == Some(ShaderOp::Handle) => {
                (Place::Resource(edit.module.as_u64(edit.operand(root.inst(), 0))? as u32), 0)
            }
            _ => return None,
        };
        Some((self.number_of(place), offset))
    }

    fn number_of(&mut self, place: Place) -> u32 {
        *self.numbers.entry(place).or_insert_with(|| {
            self.places.push(place);
            self.places.len() as u32 - 1
        })
    }

    /// The numbers of the places that a pointer may have been made from.
    fn places_of(&mut self, edit: &Editor, pointer: Value) -> SmallVec<[u32; 4]> {
        let roots = SmallVec::<[Value; 4]>::from_slice(self.roots.of(pointer));
        let mut numbers: SmallVec<[u32; 4]> = roots
            .into_iter()
            .filter_map(|root| Some(self.locate(edit, root)?.0))
            .filter(|&number| number != 0)
            .collect();
        numbers.sort_unstable();
        numbers.dedup();
        numbers
    }

    /// The numbers of the places that an access through a pointer may go to. Device memory is first, since the
    /// first arm of a [`dispatch`] takes every root that is not known.
    fn targets(&mut self, edit: &Editor, pointer: Value) -> SmallVec<[u32; 4]> {
        let mut numbers = self.places_of(edit, pointer);
        let Some(stated) = edit.module.types.space(edit.type_of(pointer)).filter(|_| self.is_kernel) else {
            return numbers;
        };
        let stated = memory_of(stated);
        let is_global =
            matches!(stated, space::GLOBAL | space::GENERIC) && edit.module.bits_of(edit.type_of(pointer)) == 64;
        if let Some(memory) = self.interface.device_memory.filter(|_| is_global && self.is_flat(edit, pointer)) {
            numbers.insert(0, self.number_of(Place::Resource(memory)));
        }
        // A cast to a named address space promises that the pointer leads there. Address space 0 promises less,
        // since front ends keep their constants in it.
        let is_there = |number: u32| self.memory_at(edit, number) == stated;
        if stated != space::PRIVATE && numbers.iter().any(|&number| is_there(number)) {
            numbers.retain(|&mut number| is_there(number));
        }
        numbers
    }

    /// Whether a place is private, shared or global memory.
    fn memory_at(&self, edit: &Editor, number: u32) -> Space {
        match self.places[number as usize] {
            Place::Variable(variable) => {
                edit.module.as_global(variable).map_or(space::PRIVATE, |global| memory_of(edit.module[global].space))
            }
            Place::Null | Place::Resource(_) => space::GLOBAL,
        }
    }

    fn is_device_memory(&self, number: u32) -> bool {
        self.interface.device_memory.is_some_and(|memory| self.places[number as usize] == Place::Resource(memory))
    }

    /// Gives each handle operand of an operation a `Handle` of its own.
    fn lower_handle_user(&mut self, edit: &mut Editor, inst: Inst) -> Result<()> {
        let operands = edit.copy_operands(inst);
        let count = operands.iter().take_while(|&&operand| edit.module.is_reference(edit.type_of(operand))).count();
        let mut selector = edit.module.i32(0);
        let mut cases = vec![(0, operands.clone())];
        let mut indexes = SmallVec::<[Value; 2]>::new();
        for (position, &operand) in operands[..count].iter().enumerate() {
            let targets = self.targets(edit, operand);
            let pointer = self.pointer(edit, inst, operand)?;
            let mut resources = SmallVec::<[_; 4]>::new();
            for number in targets {
                let Place::Resource(resource) = self.places[number as usize] else {
                    return Err(edit.invalid(inst, "an image, sampler or buffer operation on something that is none"));
                };
                resources.push((number, edit.module.i32(resource)));
            }
            let radix = self.places.len() as u32;
            let extend = |(key, operands): &(u32, _)| {
                let key: u32 = *key;
                let operands: throughline_ir::edit::Operands = Clone::clone(operands);
                resources.iter().map(move |&(number, resource)| {
                    let mut operands = operands.clone();
                    operands[position] = resource;
                    (key * radix + number, operands)
                })
            };
            cases = cases.iter().flat_map(extend).collect();
            let mut build = edit.instead_of(inst);
            let scaled = build.binary_imm(throughline_ir::BinaryOp::Mul, selector, radix);
            selector = build.add(scaled, pointer.root);
            indexes.push(pointer.index);
        }
        if cases.is_empty() {
            return Err(edit.invalid(inst, "a resource is used before it is given a value"));
        }
        let keys: SmallVec<[u32; 4]> = cases.iter().map(|case| case.0).collect();
        let ty = edit[inst].ty;
        let result = dispatch(edit, inst, selector, &keys, |build, case| {
            let mut new = cases[case].1.clone();
            for (position, &index) in indexes.iter().enumerate() {
                let handle_type = build.type_of(operands[position]);
                new[position] = ShaderOp::Handle.build(build, handle_type, &[new[position], index]);
            }
            Ok(Some(build.like(inst, ty, &new).into()).filter(|_| ty != Type::VOID))
        })?;
        self.replace(edit, inst, result);
        Ok(())
    }

    fn resource_kind(&self, number: u32) -> Option<ResourceKind> {
        let Place::Resource(resource) = self.places[number as usize] else { return None };
        Some(self.interface.resources[resource as usize].kind)
    }
}

/// Constants and the kinds of global memory are all one to a shader.
fn memory_of(space: Space) -> Space {
    if space::is_global(space) || space == space::CONSTANT { space::GLOBAL } else { space }
}

/// Builds, in place of `inst`, the arm whose key `selector` holds. Returns the result of the arms.
fn dispatch(
    edit: &mut Editor,
    inst: Inst,
    selector: Value,
    keys: &[u32],
    mut arm: impl FnMut(&mut Builder, usize) -> Result<Option<Value>>,
) -> Result<Option<Value>> {
    if keys.len() == 1 {
        return arm(&mut edit.instead_of(inst), 0);
    }
    let head = edit.block_of(inst);
    let origin = Origin::Replaces(inst);
    let tail = edit.split_before(inst);
    let mut cases = Vec::new();
    let mut results = Vec::new();
    let mut block = head;
    for (case, &key) in keys.iter().enumerate() {
        block = edit.add_block(block);
        let mut build = edit.at_end(block, origin);
        results.extend(arm(&mut build, case)?.map(|result| (result, block)));
        build.br(tail);
        cases.push((build.i32(key), block));
    }
    edit.at_end(head, origin).switch(selector, cases[0].1, &cases[1..]);
    let ty = results.first().map(|&(result, _)| edit.type_of(result));
    Ok(ty.map(|ty| edit.at_end(tail, origin).phi(ty, &results).into()))
}
