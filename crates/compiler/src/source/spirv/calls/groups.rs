//! OpenCL C's functions of work-groups and sub-groups.

use spirv::{Op as Spirv, Scope};
use throughline_ir::{Result, Type, Value};

use super::{Argument, Arguments, Callee, Effects, mark_unsigned};
use crate::source::builtins::{Builtin, Collective, Group, Reduction, Span, opencl_name};
use crate::source::spirv::Reader;
use crate::source::spirv::binary::Instruction;

fn reduction_name(reduction: Reduction) -> &'static str {
    match reduction {
        Reduction::Sum => "add",
        Reduction::Product => "mul",
        Reduction::Min | Reduction::UMin => "min",
        Reduction::Max | Reduction::UMax => "max",
        Reduction::And => "and",
        Reduction::Or => "or",
        Reduction::Xor => "xor",
    }
}

/// The name of an operation, and the operands that are unsigned. `prefix` says who takes part.
fn collective_name(prefix: &str, operation: Collective, count: usize) -> Option<(String, &'static [usize])> {
    use Collective::*;
    let listed = || Some(format!("sub_group_{}", opencl_name(Builtin::Collective(Group::ActiveLanes, operation))?));
    Some(match operation {
        All => (format!("{prefix}all"), &[]),
        Any => (format!("{prefix}any"), &[]),
        Broadcast => (format!("{prefix}broadcast"), &[0, 1, 2, 3]),
        Combine(span, reduction) | CombineTruths(span, reduction) => {
            let span = match span {
                Span::Whole => format!("{prefix}reduce"),
                Span::UpToThis => format!("{prefix}scan_inclusive"),
                Span::BeforeThis => format!("{prefix}scan_exclusive"),
                Span::Cluster => "sub_group_clustered_reduce".to_owned(),
            };
            let kind = if let CombineTruths(..) = operation { "logical_" } else { "" };
            let is_unsigned = matches!(reduction, Reduction::UMin | Reduction::UMax);
            (format!("{span}_{kind}{}", reduction_name(reduction)), if is_unsigned { &[0, 1] } else { &[1] })
        }
        Rotate if count == 3 => ("sub_group_clustered_rotate".to_owned(), &[2]),
        InverseBallot | BallotBit | BallotCount(_) | BallotLowest | BallotHighest | BroadcastFirst => {
            (listed()?, &[0, 1])
        }
        Shuffle | ShuffleXor | ShuffleUp | ShuffleDown => (listed()?, &[1]),
        Elect | AllEqual | Ballot | Rotate => (listed()?, &[]),
        CountTrue(_) | QuadSwap(_) => return None,
    })
}

impl<'a> Reader<'a> {
    pub(super) fn group_call(&mut self, instruction: Instruction<'a>, ty: Type) -> Result<Option<Value>> {
        let all = self.operands_in_order(instruction)?;
        if instruction.name().starts_with("Subgroup") {
            return self.intel_call(instruction, all, ty);
        } else if matches!(instruction.op, Spirv::GroupAsyncCopy | Spirv::GroupWaitEvents) {
            return self.copy_call(instruction.op, all, ty);
        }
        let values: Vec<Value> = all.iter().map(|argument| argument.value).collect();
        let spelled = Builtin::Instruction { op: instruction.op, rounding: None, saturates: false };
        let Some((Builtin::Collective(group, operation), operands)) = spelled.restated(&mut self.module, &values)
        else {
            return Ok(None);
        };
        let prefix = match (group, instruction.name().starts_with("GroupNonUniform")) {
            (Group::Workgroup, true) => return Ok(None),
            (Group::Workgroup, false) => "work_group_",
            (_, true) => "sub_group_non_uniform_",
            (_, false) => "sub_group_",
        };
        let Some((name, unsigned)) = collective_name(prefix, operation, operands.len()) else { return Ok(None) };
        let mut arguments = Arguments::new();
        for (position, &operand) in operands.iter().enumerate() {
            // A work-item's index has a component for each axis.
            if operation == Collective::Broadcast
                && position == 1
                && self.module.types.lanes(self.type_of(operand)).is_some()
            {
                arguments.extend(self.members(operand)?.into_iter().map(Argument::new));
            } else {
                arguments.push(Argument::new(self.truth_as_int(operand)?));
            }
        }
        mark_unsigned(&mut arguments, unsigned.iter().copied());
        let result = if ty == Type::I1 { Type::I32 } else { ty };
        let value = self.call_builtin(Callee::new(&name, result, Effects::Convergent), &arguments)?;
        if result == ty { Ok(Some(value)) } else { self.int_as_truth(value).map(Some) }
    }

    fn copy_call(&mut self, op: Spirv, mut arguments: Arguments, ty: Type) -> Result<Option<Value>> {
        if self.module.as_u64(arguments.remove(0).value) != Some(Scope::Workgroup as u64) {
            return Ok(None);
        }
        let name = if op == Spirv::GroupAsyncCopy {
            mark_unsigned(&mut arguments, 0..4);
            arguments[1].qualifiers = "K";
            "async_work_group_strided_copy"
        } else {
            "wait_group_events"
        };
        self.call_builtin(Callee::new(name, ty, Effects::Convergent), &arguments).map(Some)
    }

    fn intel_call(&mut self, instruction: Instruction, mut arguments: Arguments, ty: Type) -> Result<Option<Value>> {
        use Spirv::*;
        let last = arguments.len().saturating_sub(1);
        let (stem, data) = match instruction.op {
            SubgroupShuffleINTEL => ("shuffle", None),
            SubgroupShuffleXorINTEL => ("shuffle_xor", None),
            SubgroupShuffleUpINTEL => ("shuffle_up", None),
            SubgroupShuffleDownINTEL => ("shuffle_down", None),
            SubgroupBlockReadINTEL | SubgroupImageBlockReadINTEL => ("block_read", Some(ty)),
            SubgroupBlockWriteINTEL | SubgroupImageBlockWriteINTEL => {
                ("block_write", Some(self.type_of(arguments[last].value)))
            }
            _ => return Ok(None),
        };
        arguments[last].is_unsigned = instruction.op != SubgroupImageBlockReadINTEL;
        let mut name = format!("intel_sub_group_{stem}");
        if let Some(data) = data {
            let lane = self.module.types.scalar(data);
            let qualifiers = if instruction.op == SubgroupBlockReadINTEL { "K" } else { "" };
            arguments[0] = Argument { pointee: Some(lane), qualifiers, ..arguments[0].unsigned() };
            name += [(Type::I8, "_uc"), (Type::I16, "_us"), (Type::I64, "_ul")]
                .iter()
                .find(|it| it.0 == lane)
                .map_or("", |it| it.1);
            name.extend(self.module.types.lanes(data).map(|lanes| lanes.to_string()));
        }
        self.call_builtin(Callee::new(&name, ty, Effects::Convergent), &arguments).map(Some)
    }
}
