//! The work-item functions, and the builtin variables behind them.

use spirv::BuiltIn;
use throughline_ir::edit::Builder;
use throughline_ir::*;

use super::Call;
use crate::source::builtins::variables::{fit, type_of};
use crate::spirv::machine::Instruction;

/// Reads all of a builtin.
pub(super) fn read(build: &mut Builder, builtin: BuiltIn) -> Value {
    let ty = type_of(build.edit.module, builtin);
    build.inst(Instruction::Read(builtin).op(), ty, &[]).into()
}

pub(super) fn lower(call: &mut Call, builtin: BuiltIn) -> Result<Value> {
    let mut value = read(&mut call.build, builtin);
    if let Some(&axis) = call.arguments.first() {
        let axis = call.word(axis)?;
        let lanes = call.types().lanes(call.type_of(value)).ok_or_else(|| call.misfit())?;
        // Past the last axis, a size is 1 and an index is 0.
        use BuiltIn::{EnqueuedWorkgroupSize, GlobalSize, NumWorkgroups, WorkgroupSize};
        let is_size = matches!(builtin, GlobalSize | WorkgroupSize | NumWorkgroups | EnqueuedWorkgroupSize);
        let build = &mut call.build;
        let exists = build.icmp_imm(IntPredicate::Ult, axis, lanes);
        let first = build.i32(0);
        let lane = build.select(exists, axis, first);
        let along = build.extract_element(value, lane);
        let beyond = build.int(build.type_of(along), is_size);
        value = build.select(exists, along, beyond);
    }
    fit(&mut call.build, value, call.result).ok_or_else(|| call.misfit())
}
