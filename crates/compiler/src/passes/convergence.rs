//! Convergence tokens, which say which work-items run a call together.

use smallvec::SmallVec;
use throughline_ir::edit::Editor;
use throughline_ir::*;

/// The position among a call's operands of the token in its `convergencectrl` bundle.
pub(super) fn token_position(module: &Module, body: &Body, call: Inst) -> Option<usize> {
    let Op::Call { site, bundled } = body[call].op else { return None };
    let mut position = body.operands(call).len() - usize::from(bundled);
    for bundle in &module.bundles[module.call_sites[site].bundles] {
        if module.strings[bundle.tag] == *b"convergencectrl" && bundle.operands == 1 {
            return Some(position);
        }
        position += usize::from(bundle.operands);
    }
    None
}

/// Erases the call that makes a token, and the bundles that pass it on.
pub(crate) fn drop_token(edit: &mut Editor, token: Inst) {
    for user in edit.uses(token).map(|used| used.user).collect::<Vec<_>>() {
        if let (Op::Call { site, bundled }, Some(position)) = (edit[user].op, token_position(edit.module, edit, user)) {
            let module = &mut *edit.module;
            let info = module.call_sites[site];
            let is_other = |bundle: &Bundle| module.strings[bundle.tag] != *b"convergencectrl" || bundle.operands != 1;
            let others: SmallVec<[Bundle; 2]> = module.bundles[info.bundles].iter().copied().filter(is_other).collect();
            let site = module.call_sites.intern(CallInfo { bundles: module.bundles.intern(&others), ..info });
            let mut operands = edit.copy_operands(user);
            operands.remove(position);
            edit.set_op(user, Op::Call { site, bundled: bundled - 1 });
            edit.set_operands(user, &operands);
        }
    }
    edit.erase(token);
}
