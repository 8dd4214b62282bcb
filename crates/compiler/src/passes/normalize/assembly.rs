//! Inline assembly without instructions only keeps an optimiser from knowing a value, so it can go.

use smallvec::SmallVec;
use throughline_ir::edit::Editor;
use throughline_ir::{Constant, Inst, Module, Result, Type, Value};

use super::Sites;

/// Any other assembly stays, for the target to refuse if an entry point reaches it.
pub(super) fn drop_empty(module: &mut Module, calls: &Sites) -> Result<()> {
    for calls in calls.chunk_by(|a, b| a.0 == b.0) {
        let mut edit = module.edit(calls[0].0);
        for &(_, call) in calls {
            let Some(outputs) = outputs_of_empty(&mut edit, call) else { continue };
            let ty = edit[call].ty;
            match outputs[..] {
                [] => edit.erase(call),
                [only] if edit.type_of(only) == ty => edit.replace(call, only),
                _ => {
                    let all = edit.instead_of(call).compose(ty, &outputs);
                    edit.replace(call, all);
                }
            }
        }
    }
    Ok(())
}

/// An output is the input that is tied to it, or else whatever its register held.
fn outputs_of_empty(edit: &mut Editor, call: Inst) -> Option<SmallVec<[Value; 2]>> {
    let Constant::InlineAsm { text, constraints, .. } = edit.module.constant(edit.operand(call, 0))? else {
        return None;
    };
    if !edit.module.strings[text].trim_ascii().is_empty() {
        return None;
    }
    let constraints = edit.module.strings.text(constraints).into_owned();
    let is_result = |constraint: &str| constraint.starts_with('=') && !constraint.contains('*');
    let ty = edit[call].ty;
    let count = constraints.split(',').filter(|constraint| is_result(constraint)).count();
    let types: SmallVec<[Type; 2]> = match count {
        0 if ty == Type::VOID => SmallVec::new(),
        1 if ty != Type::VOID => [ty].into_iter().collect(),
        _ => edit.module.types.fields(ty).filter(|fields| fields.len() == count)?.into(),
    };
    let mut outputs: SmallVec<[Value; 2]> = types.iter().map(|&ty| edit.module.zero(ty)).collect();
    // A tie counts the outputs in memory too.
    let results: SmallVec<[usize; 2]> =
        constraints.split(',').enumerate().filter(|(_, constraint)| is_result(constraint)).map(|(at, _)| at).collect();
    let inputs = constraints.split(',').filter(|constraint| !is_result(constraint) && !constraint.starts_with('~'));
    for (constraint, &argument) in inputs.zip(edit.arguments(call)) {
        if let Ok(tied) = constraint.parse::<usize>() {
            let result = results.binary_search(&tied).ok().filter(|&result| types[result] == edit.type_of(argument))?;
            outputs[result] = argument;
        }
    }
    Some(outputs)
}
