//! Pointers that may be mere numbers: device addresses, the marks of empty slices, and what a buffer holds.
//!
//! Such a pointer is kept as one integer, so that no bit of it is lost. It has a root and an offset too, for
//! the times when it is a made-up address after all.

use smallvec::SmallVec;
use throughline_ir::analysis::GepStep;
use throughline_ir::edit::{Builder, Editor, Origin};
use throughline_ir::{CastOp, Inst, Op, Result, Type, Value};

use super::Lowering;

/// The integer of a pointer's width.
pub(super) fn integer_for(edit: &Editor, pointer: Type) -> Type {
    if edit.module.bits_of(pointer) == 64 { Type::I64 } else { Type::I32 }
}

/// Null plus an address is how older front ends make a pointer from a number.
pub(super) fn spell_out_steps_from_null(edit: &mut Editor) {
    let starts_at_null = |&inst: &Inst| {
        matches!(edit[inst].op, Op::Gep(_))
            && edit.module.is_zero(edit.operand(inst, 0))
            && edit.module.types.is_pointer(edit[inst].ty)
    };
    for inst in edit.all_insts().filter(starts_at_null).collect::<Vec<_>>() {
        let ty = edit[inst].ty;
        let zero = edit.module.zero(integer_for(edit, ty));
        let address = step(&mut edit.instead_of(inst), inst, zero);
        let pointer = edit.instead_of(inst).inst(Op::Cast(CastOp::IntToPtr), ty, &[address]);
        edit.replace(inst, pointer.into());
    }
}

/// Adds the steps of a `getelementptr` to an address.
fn step(build: &mut Builder, gep: Inst, address: Value) -> Value {
    let Op::Gep(source) = build.edit[gep].op else { return address };
    let steps: SmallVec<[GepStep; 4]> = build.edit.module.gep_steps(source, &build.edit.operands(gep)[1..]).collect();
    build.add_steps(address, steps)
}

impl Lowering<'_> {
    pub(super) fn is_flat(&self, edit: &Editor, value: Value) -> bool {
        // HLSL has no numbers as pointers, and its pointers into images do not fit an integer.
        let is_number = self.roots.may_be_number(value) || (self.is_kernel && self.roots.might_be_number(value));
        is_number && edit.module.types.is_pointer(edit.type_of(value))
    }

    /// The integer for a pointer, which is worked out before `user` if need be.
    pub(super) fn address(&mut self, edit: &mut Editor, user: Inst, value: Value) -> Result<Value> {
        if let Some(address) = self.flats[value] {
            return Ok(address);
        }
        let (base, offset) = edit.module.constant_base(value);
        if edit.module.is_zero(base) {
            return Ok(edit.module.int(integer_for(edit, edit.type_of(value)), offset));
        }
        let pointer = self.pointer(edit, user, value)?;
        self.encode(&mut edit.instead_of(user), value, pointer)
    }

    /// Notes the address of a pointer that has just been made from one, and works out its parts.
    pub(super) fn revive(&mut self, edit: &mut Editor, inst: Inst, address: Value) -> Result<()> {
        let value = inst.into();
        if self.is_flat(edit, value) {
            self.flats[value] = Some(address);
        }
        let mut build = match edit[inst].op {
            Op::Phi => edit.at_start(edit.block_of(inst), Origin::Replaces(inst)),
            _ => edit.instead_of(inst),
        };
        self.pointers[value] = Some(self.decode(&mut build, value, address)?);
        Ok(())
    }

    /// The address of a flat pointer that is worked out from others.
    pub(super) fn derive_flat(&mut self, edit: &mut Editor, inst: Inst) -> Result<Value> {
        let operands = edit.copy_operands(inst);
        if edit[inst].op == Op::Select {
            let if_true = self.address(edit, inst, operands[1])?;
            let if_false = self.address(edit, inst, operands[2])?;
            return Ok(edit.instead_of(inst).select(operands[0], if_true, if_false));
        }
        let integer = integer_for(edit, edit[inst].ty);
        if integer != integer_for(edit, edit.type_of(operands[0])) && !self.places_of(edit, operands[0]).is_empty() {
            // The two widths have different bases.
            let pointer = self.pointer(edit, inst, operands[0])?;
            return self.encode(&mut edit.instead_of(inst), inst.into(), pointer);
        }
        let address = self.address(edit, inst, operands[0])?;
        let mut build = edit.instead_of(inst);
        let address = build.resize(address, integer, false);
        Ok(step(&mut build, inst, address))
    }

    /// Gives the phi that stands for a flat one its edges.
    pub(super) fn connect_flat_phi(&mut self, edit: &mut Editor, phi: Inst, address: Inst) -> Result<()> {
        // An edge that is there twice must bring the same value both times.
        let mut brought = rustc_hash::FxHashMap::default();
        for (value, from) in edit.incoming(phi).collect::<SmallVec<[_; 4]>>() {
            let incoming = match brought.get(&from) {
                Some(&known) => known,
                None => self.address(edit, edit.terminator(from), value)?,
            };
            brought.insert(from, incoming);
            edit.add_incoming(address, incoming, from);
        }
        Ok(())
    }
}
