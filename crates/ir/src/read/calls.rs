//! With opaque pointers, a call may name a function of another type. All later code takes a call by
//! name to fit its callee, so such a call is made to go through a cast, as typed pointers had it.

use crate::{Contents, Module, Op};

pub(super) fn cast_mismatched_callees(module: &mut Module) {
    for function in module.defined_functions() {
        let mut edit = module.edit(function);
        let mismatched = edit.scan_for(Contents::CALLS).filter_map(|(inst, data)| {
            let Op::Call { site, .. } = data.op else { return None };
            let callee = &edit.module[edit.callee(inst)?];
            // An intrinsic has no address, so the verifier is left to refuse the call.
            let differs = callee.ty != edit.module.call_sites[site].signature;
            (differs && !edit.module.strings[callee.name].starts_with(b"llvm.")).then_some((inst, callee.address))
        });
        for (inst, address) in mismatched.collect::<Vec<_>>() {
            edit.call_through_cast(inst, address);
        }
    }
}
