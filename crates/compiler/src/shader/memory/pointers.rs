//! Turns each pointer and handle into a few integers.

use throughline_ir::analysis::GepStep;
use throughline_ir::edit::Editor;
use throughline_ir::{BinaryOp, CastOp, Inst, IntPredicate, Machine, Op, Result, Space, Type, Value};

use super::flat::integer_for;
use super::offset::{Offset, Term};
use super::{Lowering, Place};
use crate::shader::narrow::low_word;
use crate::shader::{ResourceKind, ShaderOp, barrier, immediate};
use crate::source::space;

/// Every part is an `i32`.
#[derive(Clone, Copy)]
pub(super) struct Pointer {
    pub root: Value,
    /// In bytes, from the start of the root or of the texel.
    pub offset: Value,
    /// Which member of an array of resources.
    pub index: Value,
    /// Which texel of an image.
    pub coordinates: [Value; 3],
}

impl Pointer {
    pub fn at(root: Value, offset: Value, zero: Value) -> Self {
        Self { root, offset, index: zero, coordinates: [zero; 3] }
    }

    fn parts(self) -> [Value; 6] {
        let [x, y, z] = self.coordinates;
        [self.root, self.offset, self.index, x, y, z]
    }

    fn from_parts([root, offset, index, x, y, z]: [Value; 6]) -> Self {
        Self { root, offset, index, coordinates: [x, y, z] }
    }
}

impl Lowering<'_> {
    /// The parts of an operand of `user`.
    pub(super) fn pointer(&mut self, edit: &mut Editor, user: Inst, value: Value) -> Result<Pointer> {
        if let Some(pointer) = self.pointers[value] {
            return Ok(pointer);
        }
        let zero = edit.module.i32(0);
        let (base, offset) = edit.module.constant_base(value);
        if edit.module.is_undefined(base) {
            return Ok(Pointer::at(zero, zero, zero));
        }
        let Some((number, start)) = self.locate(edit, base) else {
            let what = if edit.module.as_global(base).is_some() { "to a function" } else { "of unknown origin" };
            return Err(edit.unsupported(user, format!("a shader cannot use a pointer {what}")));
        };
        let pointer = Pointer::at(edit.module.i32(number), edit.module.i32(start.wrapping_add(offset as u32)), zero);
        let is_handle = edit.op_of(base).and_then(ShaderOp::of).is_some();
        Ok(Pointer { index: if is_handle { edit.operand(base.inst(), 1) } else { zero }, ..pointer })
    }

    /// Works out the parts of every pointer. Returns the accesses and the users of handles, in order.
    pub(super) fn split_pointers(
        &mut self,
        edit: &mut Editor,
        order: &[Inst],
        is_plain_slot: impl Fn(Value) -> bool,
    ) -> Result<Vec<Inst>> {
        let mut users = Vec::new();
        let mut phis = Vec::new();

        for &inst in order {
            let op = edit[inst].op;
            let ty = edit[inst].ty;
            let is_reference = |&value: &Value| edit.module.is_reference(edit.module.types.scalar(edit.type_of(value)));
            let gives = is_reference(&inst.into());
            let takes = edit.arguments(inst).iter().any(is_reference);
            let stores_reference = matches!(op, Op::Store(_)) && is_reference(&edit.operand(inst, 0));
            if (gives && !edit.module.is_reference(ty)) || (takes && op == Op::ExtractElement) {
                return Err(edit.unsupported(inst, "a shader cannot have a vector of pointers"));
            }
            match (op, ShaderOp::of(op)) {
                (_, Some(ShaderOp::Barrier)) => {
                    let flags = immediate(edit.module, edit.operand(inst, 0));
                    self.orders_resources |= flags & (barrier::DEVICE | barrier::GROUP) != 0;
                }
                _ if !gives && !takes => {}
                (Op::Alloca { .. }, _) | (_, Some(ShaderOp::Handle)) => {}
                (Op::Load(_) | Op::Store(_), _) if is_plain_slot(edit.operand(inst, usize::from(ty == Type::VOID))) => {
                }
                // The events of asynchronous copies hold nothing.
                (Op::Load(_), _) if is_event(edit, inst.into()) => {
                    let none = edit.module.zero(ty);
                    self.pointers[inst.into()] = Some(self.pointer(edit, inst, none)?);
                }
                (Op::Store(_), _) if is_event(edit, edit.operand(inst, 0)) => edit.erase(inst),
                (Op::Load(_), _) if gives => users.push(self.load_pointer(edit, inst)?),
                (Op::Store(_), _) if stores_reference => users.push(self.store_pointer(edit, inst)?),
                (Op::Load(_) | Op::Store(_) | Op::AtomicRmw(..) | Op::CmpXchg { .. }, _) if !gives => users.push(inst),
                (Op::Phi, _) if self.is_flat(edit, inst.into()) => {
                    let integer = integer_for(edit, ty);
                    let address = edit.instead_of(inst).phi(integer, &[]);
                    self.revive(edit, inst, address.into())?;
                    phis.push(inst);
                }
                (Op::Cast(CastOp::IntToPtr), _) => {
                    let number = edit.operand(inst, 0);
                    let integer = integer_for(edit, ty);
                    let address = edit.instead_of(inst).resize(number, integer, false);
                    self.revive(edit, inst, address)?;
                }
                (Op::Gep(_) | Op::Cast(_) | Op::Freeze | Op::Select, _) if self.is_flat(edit, inst.into()) => {
                    let address = self.derive_flat(edit, inst)?;
                    self.revive(edit, inst, address)?;
                }
                (Op::Phi, _) => {
                    self.pointers[inst.into()] = Some(self.make_phis(edit, inst));
                    phis.push(inst);
                }
                (Op::Gep(_) | Op::Cast(_) | Op::Freeze | Op::Select, _) | (_, Some(ShaderOp::Element)) if gives => {
                    self.pointers[inst.into()] = Some(self.derive(edit, inst)?);
                }
                (Op::Cast(CastOp::PtrToInt | CastOp::PtrToAddr), _) => {
                    let address = self.address(edit, inst, edit.operand(inst, 0))?;
                    let address = edit.instead_of(inst).resize(address, ty, false);
                    self.replace(edit, inst, Some(address));
                }
                (Op::ICmp(predicate), _) => self.compare(edit, inst, predicate)?,
                (_, Some(ShaderOp::InSpace)) => self.test_space(edit, inst)?,
                (_, Some(_)) if !gives => users.push(inst),
                (Op::Call { .. }, _) => {
                    let name = edit.callee(inst).map(|callee| edit.module.name_of(callee)).unwrap_or_default();
                    return Err(edit.unsupported(inst, format!("a shader cannot call `{name}`")));
                }
                _ => {
                    return Err(
                        edit.unsupported(inst, format!("a shader cannot use a pointer in this `{}`", op.name()))
                    );
                }
            }
        }
        for phi in phis {
            if let Some(address) = self.flats[phi.into()] {
                self.connect_flat_phi(edit, phi, address.inst())?;
                continue;
            }
            let parts = self.pointer(edit, phi, phi.into())?.parts();
            for edge in 0..edit.operands(phi).len() / 2 {
                let value = edit.operand(phi, 2 * edge);
                let from = edit.operand(phi, 2 * edge + 1).block();
                for (part, value) in parts.into_iter().zip(self.pointer(edit, phi, value)?.parts()) {
                    if let Some(part) = part.as_inst() {
                        edit.add_incoming(part, value, from);
                    }
                }
            }
        }
        Ok(users)
    }

    /// A phi without edges for each part that can vary.
    fn make_phis(&mut self, edit: &mut Editor, phi: Inst) -> Pointer {
        let targets = self.targets(edit, phi.into());
        let is_pointer = edit.module.types.is_pointer(edit[phi].ty);
        let is_array = |&number: &u32| match self.places[number as usize] {
            Place::Resource(resource) => self.interface.resources[resource as usize].count != 1,
            _ => false,
        };
        let is_image = |&number: &u32| matches!(self.resource_kind(number), Some(ResourceKind::Image(_)));
        let has_texels = is_pointer && targets.iter().any(is_image);
        let varies = [true, is_pointer, targets.iter().any(is_array), has_texels, has_texels, has_texels];
        let mut build = edit.instead_of(phi);
        Pointer::from_parts(varies.map(|varies| if varies { build.phi(Type::I32, &[]).into() } else { build.i32(0) }))
    }

    fn derive(&mut self, edit: &mut Editor, inst: Inst) -> Result<Pointer> {
        let op = edit[inst].op;
        let operands = edit.copy_operands(inst);

        if op == Op::Select {
            let if_true = self.pointer(edit, inst, operands[1])?.parts();
            let if_false = self.pointer(edit, inst, operands[2])?.parts();
            let mut build = edit.instead_of(inst);
            let parts = std::array::from_fn(|part| build.select(operands[0], if_true[part], if_false[part]));
            return Ok(Pointer::from_parts(parts));
        }
        let mut pointer = self.pointer(edit, inst, operands[0])?;
        let mut steps = smallvec::SmallVec::<[GepStep; 4]>::new();
        if let Op::Gep(source) = op {
            steps.extend(edit.module.gep_steps(source, &operands[1..]));
        } else if ShaderOp::of(op).is_some() {
            match self.targets(edit, operands[0]).first().and_then(|&number| self.resource_kind(number)) {
                Some(ResourceKind::Buffer { stride, .. }) => {
                    steps.push(GepStep::Scaled { index: operands[1], stride: stride.into() });
                }
                Some(ResourceKind::Image(_)) => {
                    let lanes = edit.module.types.lanes(edit.type_of(operands[1])).unwrap_or(1);
                    let mut build = edit.instead_of(inst);
                    for (coordinate, lane) in pointer.coordinates.iter_mut().zip(0..lanes) {
                        let wide = build.member(operands[1], lane);
                        *coordinate = low_word(&mut build, wide);
                    }
                }
                _ => match (self.targets(edit, operands[0]).first(), edit.module.as_u64(operands[1])) {
                    (Some(&number), Some(member)) => steps.extend(self.member_of(edit, number, operands[0], member)),
                    _ => return Err(edit.invalid(inst, "a resource is used before it is given a value")),
                },
            }
        }
        let group_size = self.interface.entries[self.entry].workgroup_size;
        let mut offset = self.offset(edit, operands[0], pointer);
        let mut build = edit.instead_of(inst);
        let mut bytes = 0i64;
        for step in steps {
            match step {
                GepStep::Bytes(more) => bytes = bytes.wrapping_add(more),
                GepStep::Scaled { index, stride } => {
                    let term = Term::of(&mut build, group_size, index, stride as u32);
                    let scaled = build.binary_imm(BinaryOp::Mul, term.word, term.scale);
                    pointer.offset = build.add(scaled, pointer.offset);
                    offset.add(&mut build, term);
                }
            }
        }
        pointer.offset = build.binary_imm(BinaryOp::Add, pointer.offset, bytes as u32);
        self.offsets.insert(inst.into(), offset.advanced(bytes));
        Ok(pointer)
    }

    /// The offset of `value`, which has these parts.
    pub(super) fn offset(&self, edit: &Editor, value: Value, pointer: Pointer) -> Offset {
        self.offsets.get(&value).copied().unwrap_or_else(|| Offset::of(edit.module, pointer.offset))
    }

    /// An element of a constant buffer is a member of the struct that its handle's type names.
    fn member_of(&self, edit: &Editor, number: u32, handle: Value, member: u64) -> Option<GepStep> {
        let module = &*edit.module;
        let is_uniform = matches!(self.resource_kind(number)?, ResourceKind::Uniform { .. });
        let layout = module.types.parts(edit.type_of(handle)).next().filter(|_| is_uniform)?;
        (member < module.types.member_count(layout)?)
            .then(|| GepStep::Bytes(module.member_offset(layout, member) as i64))
    }

    /// The type that stands for a pointer in memory. Two words spare a device its 64-bit integers.
    fn address_type(&self, edit: &mut Editor, pointer: Value) -> Type {
        match integer_for(edit, edit.type_of(pointer)) {
            Type::I64 if !self.is_flat(edit, pointer) => edit.module.types.vector(Type::I32, 2),
            integer => integer,
        }
    }

    fn load_pointer(&mut self, edit: &mut Editor, inst: Inst) -> Result<Inst> {
        let slot = edit.operand(inst, 0);
        let ty = self.address_type(edit, inst.into());
        let load = edit.instead_of(inst).like(inst, ty, &[slot]);
        self.revive(edit, inst, load.into())?;
        Ok(load)
    }

    fn store_pointer(&mut self, edit: &mut Editor, inst: Inst) -> Result<Inst> {
        let value = edit.operand(inst, 0);
        self.refuse_escape(edit, inst)?;
        let ty = self.address_type(edit, value);
        let pointer = self.pointer(edit, inst, value)?;
        let is_handle = !edit.module.types.is_pointer(edit.type_of(value));
        // A handle has no offset, so its index can take that place.
        let first_unkept = if is_handle && ty != Type::I32 { 3 } else { 2 };
        if pointer.parts()[first_unkept..].iter().any(|&part| !edit.module.is_zero(part)) {
            return Err(
                edit.unsupported(inst, "a shader cannot keep a pointer into an image or an array of buffers in memory")
            );
        }
        let address = match ty {
            Type::I32 | Type::I64 => self.address(edit, inst, value)?,
            _ if is_handle => edit.instead_of(inst).compose(ty, &[pointer.index, pointer.root]),
            _ => {
                let mut build = edit.instead_of(inst);
                let high = self.high_word(&mut build, value, pointer);
                build.compose(ty, &[pointer.offset, high])
            }
        };
        edit.set_operand(inst, 0, address);
        Ok(inst)
    }

    /// A made-up address would mean nothing to the host or to the next kernel that found it in a buffer. That is no
    /// loss if it is one of private or shared memory, which they could not use anyway.
    fn refuse_escape(&mut self, edit: &Editor, store: Inst) -> Result<()> {
        let slots = self.targets(edit, edit.operand(store, 1));
        let places = self.places_of(edit, edit.operand(store, 0));
        let is_lasting = |&number: &u32| self.memory_at(edit, number) == space::GLOBAL;
        if !slots.iter().any(|&number| self.resource_kind(number).is_some()) || !places.iter().any(is_lasting) {
            return Ok(());
        }
        Err(edit.unsupported(
            store,
            match self.interface.device_memory {
                Some(_) => "a shader cannot keep the address of a program-scope variable in a buffer",
                None => "a shader can keep a pointer in a buffer only on Vulkan, with --buffer-addresses",
            },
        ))
    }

    fn test_space(&mut self, edit: &mut Editor, inst: Inst) -> Result<()> {
        let value = edit.operand(inst, 0);
        let wanted = Space(immediate(edit.module, edit.operand(inst, 1)));
        let root = self.pointer(edit, inst, value)?.root;
        // A number can only be the address of global memory, so that is what is left when the others are ruled out.
        let is_global = wanted == space::GLOBAL;
        let mut places = self.places_of(edit, value);
        places.retain(|&mut number| (self.memory_at(edit, number) == wanted) != is_global);
        let mut build = edit.instead_of(inst);
        let mut is_listed = build.module().bool(false);
        for number in places {
            let is_this = build.icmp_imm(IntPredicate::Eq, root, number);
            is_listed = build.or(is_this, is_listed);
        }
        let result = if is_global { build.not(is_listed) } else { is_listed };
        self.replace(edit, inst, Some(result));
        Ok(())
    }

    fn compare(&mut self, edit: &mut Editor, inst: Inst, predicate: IntPredicate) -> Result<()> {
        let sides = [0, 1].map(|position| edit.operand(inst, position));
        if sides.iter().any(|&side| self.is_flat(edit, side)) {
            let left = self.address(edit, inst, sides[0])?;
            let right = self.address(edit, inst, sides[1])?;
            let result = edit.instead_of(inst).icmp(predicate, left, right);
            self.replace(edit, inst, Some(result));
            return Ok(());
        }
        // A pointer before its object is less than one inside it.
        let reach = self.reach_back(sides[0]).max(self.reach_back(sides[1]));
        let left = self.pointer(edit, inst, edit.operand(inst, 0))?;
        let right = self.pointer(edit, inst, edit.operand(inst, 1))?;
        let mut build = edit.instead_of(inst);
        let bias = match predicate {
            IntPredicate::Eq | IntPredicate::Ne => 0,
            _ if predicate.is_signed() => reach + (1 << 31),
            _ => reach,
        };
        let [mut first, mut second] = [left, right].map(|side| build.binary_imm(BinaryOp::Add, side.offset, bias));
        // The most significant part that differs decides.
        for part in [3, 4, 5, 2, 0] {
            let left = left.parts()[part];
            let right = right.parts()[part];
            if left != right {
                let differs = build.icmp(IntPredicate::Ne, left, right);
                first = build.select(differs, left, first);
                second = build.select(differs, right, second);
            }
        }
        let result = build.icmp(predicate, first, second);
        self.replace(edit, inst, Some(result));
        Ok(())
    }
}

fn is_event(edit: &Editor, value: Value) -> bool {
    edit.module.strings[edit.module.types.name(edit.type_of(value))] == *b"spirv.Event"
}
