//! Pipes, events, and kernels that launch kernels, as Clang calls them.

use spirv::{Op as Spirv, Scope};
use throughline_ir::{Result, Type, Value};

use super::{Argument, Arguments, Callee, Effects};
use crate::source::builtins::{Builtin, Enqueue, Group, opencl_name};
use crate::source::spirv::Reader;
use crate::source::spirv::binary::Instruction;

impl<'a> Reader<'a> {
    pub(super) fn pipe_call(&mut self, instruction: Instruction<'a>, ty: Type) -> Result<Option<Value>> {
        let mut arguments = self.operands_in_order(instruction)?;
        let op = instruction.op;
        let name = instruction.name();
        let group = name.starts_with("Group").then(|| match self.module.as_u64(arguments.remove(0).value) {
            Some(scope) if scope == Scope::Subgroup as u64 => Group::Subgroup,
            _ => Group::Workgroup,
        });
        let writes = match name.starts_with("Get") {
            true => self.type_definition(instruction.get(0)?)?.operands == [1],
            false => name.contains("Write"),
        };
        let Some(name) = opencl_name(Builtin::Pipe { op, writes, group }) else { return Ok(None) };
        if matches!(op, Spirv::ReadPipe | Spirv::WritePipe | Spirv::ReservedReadPipe | Spirv::ReservedWritePipe) {
            let packet = arguments.len() - 3;
            arguments[packet] = self.generic(arguments[packet])?;
        }
        self.call_builtin(Callee::reserved(name, ty), &arguments).map(Some)
    }

    pub(super) fn event_call(&mut self, instruction: Instruction<'a>, ty: Type) -> Result<Option<Value>> {
        let Some(name) = opencl_name(Builtin::Enqueue(Enqueue::Event(instruction.op))) else { return Ok(None) };
        let mut arguments = self.operands_in_order(instruction)?;
        match instruction.op {
            Spirv::EnqueueMarker => {
                arguments[1].is_unsigned = true;
                arguments[2].qualifiers = "K";
            }
            Spirv::CaptureEventProfilingInfo => arguments[2].pointee = Some(Type::VOID),
            _ => {}
        }
        self.call_builtin(Callee::new(name, ty, Effects::Memory), &arguments).map(Some)
    }

    /// Passes the arrays of an `OpBuildNDRange` by address. Returns how many axes it has.
    pub(super) fn pass_sizes(&mut self, sizes: &mut [Argument]) -> Result<u64> {
        let mut axes = 1;
        for size in sizes {
            let ty = self.type_of(size.value);
            if let Some(count) = self.module.types.member_count(ty) {
                axes = count;
                *size = Argument { pointee: self.module.types.member(ty, 0), ..Argument::new(self.spill(size.value)?) };
            }
        }
        Ok(axes)
    }

    /// A range is passed by address. The translator has passed that already.
    fn range(&mut self, range: Argument) -> Result<Argument> {
        if self.module.types.is_pointer(self.type_of(range.value)) {
            Ok(range)
        } else {
            self.spill(range.value).map(Argument::new)
        }
    }

    pub(super) fn enqueue_call(&mut self, instruction: Instruction<'a>, ty: Type) -> Result<Option<Value>> {
        let mut all = self.operands_in_order(instruction)?;
        let (name, arguments): (String, Arguments) = match (instruction.op, &mut all[..]) {
            (Spirv::BuildNDRange, sizes) => {
                let axes = self.pass_sizes(sizes)?;
                sizes.rotate_right(1);
                (format!("ndrange_{axes}D"), sizes.iter().map(|size| size.unsigned().to_const()).collect())
            }
            (
                Spirv::EnqueueKernel,
                &mut [queue, flags, range, count, waits, event, kernel, block, _, _, ref locals @ ..],
            ) => {
                let events = [count, self.generic(waits)?, self.generic(event)?];
                let has_events = !self.module.is_zero(count.value) || !self.module.is_zero(event.value);
                let mut arguments = Arguments::from_slice(&[queue, flags, self.range(range)?]);
                arguments.extend(events.into_iter().filter(|_| has_events));
                arguments.extend([self.generic(kernel)?, self.generic(block)?]);
                let form = match (has_events, locals.is_empty()) {
                    (false, true) => "basic",
                    (true, true) => "basic_events",
                    (false, false) => "varargs",
                    (true, false) => "events_varargs",
                };
                if !locals.is_empty() {
                    arguments.extend([self.word(locals.len() as u32), self.local_sizes(locals)?]);
                }
                (format!("__enqueue_kernel_{form}"), arguments)
            }
            (op, &mut [ref range @ .., kernel, block, _, _]) => {
                let Some(name) = opencl_name(Builtin::Enqueue(Enqueue::QueryKernel(op))) else { return Ok(None) };
                let mut arguments: Arguments = range.iter().map(|&range| self.range(range)).collect::<Result<_>>()?;
                arguments.extend([self.generic(kernel)?, self.generic(block)?]);
                (name.to_owned(), arguments)
            }
            _ => return Ok(None),
        };
        self.call_builtin(Callee::reserved(&name, ty), &arguments).map(Some)
    }

    /// An array of the sizes of a block's local memory. The translator passes the address of each.
    fn local_sizes(&mut self, locals: &[Argument]) -> Result<Argument> {
        let size = self.size_type();
        let mut sizes = Vec::new();
        for local in locals {
            sizes.push(match self.module.types.is_pointer(self.type_of(local.value)) {
                true => self.emit(throughline_ir::Op::Load(Default::default()), size, &[local.value])?,
                false => self.resize(local.value, size, false)?,
            });
        }
        let ty = self.module.types.array(size, sizes.len() as u64);
        self.compose(ty, &sizes).and_then(|all| self.spill(all)).map(Argument::new)
    }
}
