//! Chooses a type for each private, shared or constant variable that suits all of its accesses.

use std::collections::BTreeMap;

use smallvec::SmallVec;
use throughline_ir::edit::{Builder, Editor, Origin};
use throughline_ir::limits::VARIABLE_BYTES;
use throughline_ir::{
    Flags, Global, GlobalId, GlobalKind, Inst, Linkage, LocalTable, Module, Op, Result, Slot, Str, Type, Value,
};

use super::offset::Offset;
use super::{Lowering, Place, shape};
use crate::source::space;

/// A table that is too long for one constant is cut into rows of this many units.
const TABLE_ROW: u64 = 1 << 12;

#[derive(Clone, Copy)]
pub(super) struct Layout {
    /// The variable that holds the bytes, and its type.
    address: Value,
    shape: Type,
    /// A type with the same members, which says where they lie.
    members: Type,
    /// The one scalar that it is made of. Without one, each access is to a member that is known.
    pub unit: Option<Type>,
    pub is_shared: bool,
    pub is_constant: bool,
}

impl Layout {
    /// The address and the type of the scalar at `offset`. If that is at the start of a member of type
    /// `wanted`, which `align` must show, it is that member instead.
    pub fn address(&self, build: &mut Builder, mut offset: Offset, wanted: Type, align: u32) -> (Value, Type) {
        let mut indexes = SmallVec::<[Value; 4]>::from_slice(&[build.i32(0)]);
        let mut shape = self.shape;
        let mut members = self.members;
        while shape::scalar_size(build.module(), shape).is_none() {
            let module = build.module();
            let is_aligned =
                offset.known().map_or(u64::from(align) % module.size_of(members).max(1) == 0, |at| at == 0);
            if shape == wanted && is_aligned {
                break;
            }
            let (index, field) = match offset.known() {
                // An access past the end is undefined, and must only stay valid.
                Some(bytes) => {
                    let (index, _, rest) = shape::member_at(module, members, bytes).unwrap_or_else(|| {
                        let stride = module.member_offset(members, 1).max(1);
                        let is_unsized = module.types.member_count(members) == Some(0);
                        if is_unsized { (bytes / stride, members, bytes % stride) } else { (0, members, 0) }
                    });
                    offset = Offset::default().advanced(rest as u32);
                    (module.i32(index as u32), index)
                }
                None => {
                    let stride = module.member_offset(members, 1) as u32;
                    let (index, rest) = offset.divided(build, stride);
                    offset = rest;
                    (index, 0)
                }
            };
            indexes.push(index);
            [shape, members] = [shape, members].map(|ty| build.types().member(ty, field).unwrap_or(ty));
        }
        let is_whole = indexes.len() == 1;
        (if is_whole { self.address } else { build.gep(self.shape, self.address, &indexes, Flags::INBOUNDS) }, shape)
    }

    /// The size of the scalar at `offset`.
    pub fn unit_size(&self, module: &Module, offset: Offset) -> u32 {
        let known = || shape::scalar_at(module, self.members, offset.known()?);
        self.unit.or_else(known).and_then(|unit| shape::scalar_size(module, unit)).unwrap_or(4)
    }

    /// Whether a vector of this type is a member, which an access with this alignment has to match.
    pub fn has_vectors(&self, module: &Module, vector: Type, align: u32) -> bool {
        let mut types = std::iter::successors(Some(self.shape), |&ty| module.types.member(ty, 0));
        self.unit.is_some() && types.any(|ty| ty == vector) && u64::from(align) % module.size_of(vector) == 0
    }
}

/// Moves every slot to the entry block, and marks those that are only loaded and stored whole.
pub(super) fn gather_slots(edit: &mut Editor) -> Result<LocalTable<bool>> {
    let mut plain = LocalTable::default();
    let slots: Vec<Inst> = edit.all_insts().filter(|&inst| matches!(edit[inst].op, Op::Alloca { .. })).collect();
    let leading = edit.insts(edit.entry()).take_while(|&inst| matches!(edit[inst].op, Op::Alloca { .. })).count();
    for (position, slot) in slots.into_iter().enumerate() {
        let Op::Alloca { mut ty, align } = edit[slot].op else { continue };
        match edit.module.as_u64(edit.operand(slot, 0)) {
            Some(1) => {}
            Some(count) => {
                ty = edit.module.types.array(ty, count);
                let one = edit.module.i32(1);
                edit.set_op(slot, Op::Alloca { ty, align });
                edit.set_operand(slot, 0, one);
            }
            None => return Err(edit.unsupported(slot, "a shader cannot have an array whose length is not constant")),
        }

        let types = &edit.module.types;
        let is_simple = shape::scalar_size(edit.module, types.scalar(ty)).is_some()
            && types.lanes(ty).is_none_or(|lanes| (2..=4).contains(&lanes));
        plain[slot.into()] = is_simple
            && edit.uses(slot).all(|used| match edit[used.user].op {
                Op::Load(access) => !access.is_atomic() && edit[used.user].ty == ty,
                Op::Store(access) => !access.is_atomic() && edit.type_of(edit.operand(used.user, 0)) == ty,
                _ => false,
            });
        // A switch over a pointer's roots may name a slot before the code has come to it.
        if edit.block_of(slot) != edit.entry() || (position >= leading && !plain[slot.into()]) {
            edit.move_before(slot, edit.first(edit.entry()).unwrap_or(slot));
        }
    }
    Ok(plain)
}

/// What the accesses to one variable ask of it.
#[derive(Clone, Copy)]
struct Demands {
    first: Inst,
    /// The scalar of every access, if they agree and are aligned.
    scalar: Option<Type>,
    narrowest_store: u32,
    atomic_size: Option<u32>,
    /// Whether each access is to known members, of its own size.
    are_members: bool,
    /// Whether each access has an index for each dimension, which is sure to be in range.
    are_in_rows: bool,
}

/// Whether an index for each of these sizes of row can be had from `offset` without a division.
fn falls_into_rows(offset: Offset, rows: &[u64]) -> bool {
    let into_row = |offset: Offset, &row: &u64| Some(offset.parted(u32::try_from(row).ok().filter(|&row| row > 0)?)?.1);
    rows.iter().try_fold(offset, into_row).is_some()
}

pub(super) fn variable_type(edit: &Editor, variable: Value) -> Type {
    match (edit.module.as_global(variable), edit.op_of(variable)) {
        (Some(global), _) => edit.module[global].ty,
        (_, Some(Op::Alloca { ty, .. })) => ty,
        _ => Type::VOID,
    }
}

impl Lowering<'_> {
    pub(super) fn lay_out_variables(&mut self, edit: &mut Editor, users: &[Inst]) -> Result<()> {
        let mut all = BTreeMap::<u32, Demands>::new();
        for &inst in users {
            let Some(position) = edit[inst].op.address_position() else { continue };
            let address = edit.operand(inst, position);
            let op = edit[inst].op;
            let pointer = self.pointer(edit, inst, address)?;
            let offset = self.offset(edit, address, pointer);
            let ty = super::access::stored_type(edit, inst)?;
            let scalar = edit.module.types.scalar(ty);
            let lanes = edit.module.types.lanes(ty).unwrap_or(1);
            let size = edit.module.store_size(scalar) as u32;
            let piece = size.min(self.alignment(edit, inst, pointer.offset, ty));
            let is_atomic = op.access().is_some_and(|access| access.is_atomic());
            for number in self.targets(edit, address) {
                let Place::Variable(variable) = self.places[number as usize] else { continue };
                let module = &*edit.module;
                let whole = variable_type(edit, variable);
                let fresh = Demands {
                    first: inst,
                    scalar: Some(scalar),
                    narrowest_store: 8,
                    atomic_size: None,
                    are_members: true,
                    are_in_rows: true,
                };
                let demands = all.entry(number).or_insert(fresh);
                demands.scalar = demands.scalar.filter(|&known| known == scalar && piece == size);
                if !matches!(op, Op::Load(_)) {
                    demands.narrowest_store = demands.narrowest_store.min(piece);
                }
                if is_atomic && demands.atomic_size.replace(size).is_some_and(|other| other != size) {
                    return Err(edit.unsupported(inst, "one variable has atomic operations of two widths"));
                }
                let is_member = |lane: u32| {
                    let member = shape::scalar_at(module, whole, offset.known()? + u64::from(lane * size))?;
                    (shape::scalar_size(module, member)? == size && piece == size).then_some(())
                };
                demands.are_members =
                    demands.are_members && !is_atomic && (0..lanes).all(|lane| is_member(lane).is_some());
                let (rows, _) = shape::rows(module, whole);
                let ends = [offset, offset.advanced((lanes - 1) * size)];
                demands.are_in_rows = demands.are_in_rows && ends.iter().all(|&end| falls_into_rows(end, &rows));
            }
        }
        for (number, demands) in all {
            if let Place::Variable(variable) = self.places[number as usize] {
                let layout = self.lay_out(edit, variable, demands)?;
                self.layouts.insert(number, layout);
            }
        }
        Ok(())
    }

    fn lay_out(&mut self, edit: &mut Editor, variable: Value, demands: Demands) -> Result<Layout> {
        let ty = variable_type(edit, variable);
        let global = edit.module.as_global(variable);
        let attributes = edit.module[edit.function()].attributes;
        let module = &mut *edit.module;
        let is_shared = global.is_some_and(|global| module[global].space == space::SHARED);
        let is_constant = global.is_some_and(|global| module[global].is_constant);
        let size = module.size_of(ty);
        if size > VARIABLE_BYTES {
            return Err(edit.limit(demands.first, format!("a variable of {size} bytes is too large for a shader")));
        }
        let atomic = demands.atomic_size.map(|size| module.types.int(8 * size.max(4)));
        let suits = |&unit: &Type| {
            let bytes = module.store_size(unit) as u32;
            // Only atomic operations on words can change part of a unit while others change the rest.
            let is_safe = !is_shared || bytes <= demands.narrowest_store || unit == Type::I32;
            bytes >= self.rules.narrowest_in_variables && atomic.is_none_or(|atomic| atomic == unit) && is_safe
        };
        let natural = shape::only_scalar(module, ty).filter(|_| size != 0).filter(suits);
        let unit = natural.or(atomic).or(demands.scalar.filter(suits)).unwrap_or(Type::I32);
        let has_values =
            global.and_then(|global| module[global].initializer).is_some_and(|first| !module.is_zero(first));
        let longest = if has_values && !is_shared { self.rules.longest_constant } else { u64::MAX };
        // An index must stay inside its dimension, which LLVM does not promise. One long row spares each access the
        // divisions that would make sure, but a debugger shows it less well: code that is built for one keeps its rows.
        let is_one_row =
            natural.is_some() && !demands.are_in_rows && !module.has_attribute(attributes, Slot::Function, "optnone");
        let (_, innermost) = shape::rows(module, ty);
        let members = if is_one_row { module.types.array(innermost, size / module.size_of(innermost)) } else { ty };
        let keeps_shape = self.rules.keeps_shapes
            && (natural.is_some() || demands.are_members)
            && (size <= longest || shape::longest_array(module, members) <= longest);
        let (shape, members, unit) = match keeps_shape.then(|| shape::declarable(module, members)).flatten() {
            Some(shape) => (shape, members, natural),
            None => {
                let count = size.div_ceil(module.size_of(unit));
                let is_sized_by_host = global.is_some_and(|global| self.is_local_argument(global));
                let flat = if ty == unit {
                    ty
                } else if count > longest {
                    let row = module.types.array(unit, TABLE_ROW);
                    module.types.array(row, count.div_ceil(TABLE_ROW))
                } else {
                    module.types.array(unit, count.max((!is_sized_by_host).into()))
                };
                (flat, flat, Some(unit))
            }
        };
        let address = match global {
            Some(global) => self.global_of_type(edit, global, shape, members, demands.first)?,
            None if shape == ty => variable,
            None => {
                let Op::Alloca { align, .. } = edit[variable.inst()].op else { unreachable!("a variable is a slot") };
                edit.instead_of(variable.inst()).alloca(shape, align)
            }
        };
        Ok(Layout { address, shape, members, unit, is_shared, is_constant })
    }

    fn is_local_argument(&self, global: GlobalId) -> bool {
        self.interface.size_constants.contains_key(&global)
    }

    fn global_of_type(
        &mut self,
        edit: &mut Editor,
        old: GlobalId,
        shape: Type,
        members: Type,
        user: Inst,
    ) -> Result<Value> {
        let module = &mut *edit.module;
        if let Some(&new) = self.globals.get(&(old, shape)) {
            return Ok(module[new].address);
        }
        let Global { ty, space, initializer, is_constant, externally_initialized, .. } = module[old];
        if self.is_local_argument(old) {
            module.retype(old, shape, space);
            return Ok(module[old].address);
        }
        let name = module.name_of(old).into_owned();
        let refuse = |edit: &Editor, why: &str| Err(edit.unsupported(user, format!("the variable `{name}` {why}")));
        let mut is_for_all_entries = true;
        let initializer = match initializer {
            // The entry point has cleared one that starts as zero.
            Some(value) if space == space::SHARED && !module.is_undefined(value) && !module.is_zero(value) => {
                return refuse(edit, "is shared by a group, so it cannot have a first value");
            }
            _ if space == space::SHARED => Some(module.undef(shape)),
            None => return refuse(edit, "has no definition"),
            // The others that last are in the module's buffer.
            Some(_) if self.is_kernel && (externally_initialized || (!is_constant && space::is_global(space))) => {
                return refuse(
                    edit,
                    "outlives a launch and starts with a pointer in it, which a shader cannot express",
                );
            }
            Some(value) if module.is_zero(value) || module.is_undefined(value) => Some(module.zero(shape)),
            Some(value) => {
                let mut bytes = vec![0; module.size_of(ty) as usize];
                if shape::write_bytes(module, value, &mut bytes).is_none() {
                    return refuse(edit, "has a type that a shader cannot keep in memory");
                }
                for (offset, address) in module.addresses_in(value) {
                    let Some(number) = self.constant_address(edit, address) else {
                        return refuse(edit, "starts with an expression that a shader cannot work out");
                    };
                    let size = edit.module.store_size(edit.type_of(address)).min(8) as usize;
                    bytes[offset as usize..][..size].copy_from_slice(&number.to_le_bytes()[..size]);
                    is_for_all_entries = false;
                }
                Some(shape::read_bytes(edit.module, shape, members, &bytes))
            }
        };
        let module = &mut *edit.module;
        let attachments = module[old].attachments;
        let space = if space == space::SHARED { space } else { self.rules.private_space };
        let name = module[old].name;
        let mut new = Global::new(GlobalKind::Variable, name, shape, space);
        new.initializer = initializer;
        new.attachments = attachments;
        new.is_constant = is_constant;
        new.linkage = Linkage::Internal;
        // The new global takes over the name, and the old one gets a suffix.
        module.rename(old, Str::EMPTY);
        let new = module.add_global(new);
        module.rename(old, name);
        // Each entry point numbers its roots, and so makes up its addresses, for itself.
        if is_for_all_entries {
            self.globals.insert((old, shape), new);
        }
        Ok(module[new].address)
    }

    /// Erases the slots that others have taken the place of, and those that hold nothing that is used.
    pub(super) fn replace_slots(&mut self, edit: &mut Editor, order: &[Inst], is_plain: impl Fn(Value) -> bool) {
        for &slot in order {
            let Op::Alloca { ty, align } = edit[slot].op else { continue };
            if is_plain(slot.into()) {
                continue;
            }
            let layout = self.numbers.get(&Place::Variable(slot.into())).and_then(|number| self.layouts.get(number));
            let new = match layout {
                Some(layout) => {
                    Some(layout.address).filter(|_| shape::lies_alike(edit.module, layout.shape, layout.members))
                }
                None if self.rules.keeps_shapes => shape::declarable(edit.module, ty)
                    .map(|shape| edit.before(slot, Origin::Replaces(slot)).alloca(shape, align)),
                None => None,
            };
            match new {
                Some(new) if new == slot.into() => continue,
                Some(new) => edit.replace(slot, new),
                None => {
                    if layout.is_some() {
                        edit.lose_descriptions(slot, "a shader cannot keep its layout; avoid packing and long vectors");
                    }
                    edit.erase(slot);
                }
            }
        }
    }
}
