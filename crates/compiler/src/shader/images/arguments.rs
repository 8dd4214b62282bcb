//! What a kernel asks about its images and samplers, and only the host knows.
//!
//! A handle may be chosen at run time. The answer for it is then chosen in the same way, by selects and phis of its own.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use throughline_ir::edit::{Editor, Origin};
use throughline_ir::{Inst, Machine, Op, Result, Type, Value};

use super::addressing::known_state;
use super::sampler_state::NORMALIZED;
use crate::shader::arguments::Convention;
use crate::shader::interface::handle;
use crate::shader::{Argument, Carrier, Description, Fact, Passing, Platform, ResourceKind, ShaderOp, immediate};

impl Convention<'_> {
    /// Answers each [`ShaderOp::Describe`] among `uses`, and adds the hidden arguments for that.
    pub(in crate::shader) fn describe_handles(&mut self, edit: &mut Editor, uses: &[(Inst, ShaderOp)]) -> Result<()> {
        let mut answers: [FxHashMap<Value, Value>; Fact::ALL.len()] = Default::default();
        for &(inst, _) in uses.iter().filter(|used| used.1 == ShaderOp::Describe) {
            let fact = Fact::ALL[immediate(edit.module, edit.operand(inst, 1)) as usize];
            let answer =
                follow(edit, inst, Type::I32, &mut answers[fact as usize], |edit, source| {
                    match known_state(edit, source) {
                        Some(state) => Some(edit.module.i32(state)),
                        None => self.ask_host(edit, resource_of(edit, source)?, fact),
                    }
                })?;
            edit.replace(inst, answer);
        }
        Ok(())
    }

    fn ask_host(&mut self, edit: &mut Editor, resource: u32, fact: Fact) -> Option<Value> {
        let arguments = &self.interface.entries[self.entry].arguments;
        let is_subject =
            |argument: &Argument| matches!(argument.passing, Passing::Resource(number) if number == resource);
        let subject = arguments.iter().position(is_subject)?;
        let next = arguments.len();
        let build = &mut edit.at_entry(Origin::Prologue);
        let (carrier, value) = if fact == Fact::SamplerState && self.platform == Platform::Vulkan {
            // A value would change the layout of kernels that hosts with normalised samplers launch without it.
            let id = self.next_constant();
            let operands = [build.i32(id), build.i32(0)];
            (Carrier::Constant(id), ShaderOp::SpecConstant.build(build, Type::I32, &operands))
        } else {
            let (passing, offset) = self.reserve(4, 4);
            let hidden = Argument { name: fact.name().to_owned(), passing, is_hidden: true };
            self.interface.entries[self.entry].arguments.push(hidden);
            (Carrier::Argument(next), self.read(build, Type::I32, offset))
        };
        self.interface.entries[self.entry].descriptions.push(Description { subject, fact, carrier });
        Some(value)
    }

    /// Gives the samplers that the source declares the next bindings, one for each state.
    pub(in crate::shader) fn bind_samplers(&mut self, edit: &mut Editor, uses: &[(Inst, ShaderOp)]) -> Result<()> {
        let is_direct3d = self.platform == Platform::Direct3D;
        let mut bound = BTreeMap::new();
        let mut bind = |this: &mut Self, state: u32| {
            *bound
                .entry(state)
                .or_insert_with(|| this.bind(ResourceKind::Sampler { state: Some(state), compares: false }, false))
        };
        for &(inst, _) in uses.iter().filter(|used| used.1 == ShaderOp::ConstantSampler) {
            let ty = edit[inst].ty;
            let state = immediate(edit.module, edit.operand(inst, 0));
            if is_direct3d && edit.uses(inst).next().is_none() {
                edit.erase(inst);
            } else {
                let resource = bind(self, if is_direct3d { state | NORMALIZED } else { state });
                let made = handle(&mut edit.instead_of(inst), resource, ty);
                edit.replace(inst, made);
            }
        }
        let mut normalized = FxHashMap::default();
        for &(inst, _) in uses.iter().filter(|used| used.1 == ShaderOp::NormalizedSampler) {
            let ty = edit[inst].ty;
            let twin = follow(edit, inst, ty, &mut normalized, |edit, source| {
                let mut resource = resource_of(edit, source)?;
                if let ResourceKind::Sampler { state: Some(state), .. } =
                    self.interface.resources[resource as usize].kind
                {
                    resource = bind(self, state | NORMALIZED);
                }
                Some(handle(&mut edit.at_entry(Origin::Prologue), resource, ty))
            })?;
            edit.replace(inst, twin);
        }
        Ok(())
    }
}

fn resource_of(edit: &Editor, handle: Value) -> Option<u32> {
    let inst = handle.as_inst().filter(|&inst| ShaderOp::of(edit[inst].op) == Some(ShaderOp::Handle))?;
    Some(immediate(edit.module, edit.operand(inst, 0)))
}

fn behind_casts(edit: &Editor, mut handle: Value) -> Value {
    while matches!(edit.op_of(handle), Some(Op::Cast(_) | Op::Freeze)) {
        handle = edit.operand(handle.inst(), 0);
    }
    handle
}

/// The answer for the handle that is the first operand of `user`. `of_source` gives that for one that is not chosen.
fn follow(
    edit: &mut Editor,
    user: Inst,
    ty: Type,
    answers: &mut FxHashMap<Value, Value>,
    mut of_source: impl FnMut(&mut Editor, Value) -> Option<Value>,
) -> Result<Value> {
    let start = behind_casts(edit, edit.operand(user, 0));
    let mut pending = vec![start];
    // The operands that wait for the answer for a handle.
    let mut holes = Vec::new();
    while let Some(handle) = pending.pop() {
        if answers.contains_key(&handle) {
            continue;
        }
        let answer = match edit.op_of(handle) {
            Some(op @ (Op::Phi | Op::Select)) => {
                let mut operands = edit.copy_operands(handle.inst());
                let (first, step) = if op == Op::Phi { (0, 2) } else { (1, 1) };
                let choices = (first..operands.len()).step_by(step);
                let before = pending.len();
                for position in choices.clone() {
                    pending.push(behind_casts(edit, operands[position]));
                    operands[position] = edit.module.poison(ty);
                }
                let choice = edit.instead_of(handle.inst()).inst(op, ty, &operands);
                holes.extend(choices.zip(&pending[before..]).map(|(position, &from)| (choice, position, from)));
                Some(choice.into())
            }
            _ if edit.module.is_undefined(handle) || edit.module.is_zero(handle) => Some(edit.module.poison(ty)),
            _ => of_source(edit, handle),
        };
        let unknown = || edit.unsupported(user, "it cannot be told which image or sampler this uses");
        answers.insert(handle, answer.ok_or_else(unknown)?);
    }
    holes.into_iter().for_each(|(choice, position, from)| edit.set_operand(choice, position, answers[&from]));
    Ok(answers[&start])
}
