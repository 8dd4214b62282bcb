//! A shader's own operations, as steps of a [formula](crate::formula).

use smallvec::SmallVec;
use throughline_ir::Type;

use super::ShaderOp;
use crate::formula::values;
pub(super) use crate::formula::{Call, Code, Operand, Term, Terms};

impl<'c> Code<'c> {
    pub(super) fn shader(self, op: ShaderOp, ty: Type, operands: &[Term]) -> Term<'c> {
        let types: SmallVec<[Type; 6]> = operands.iter().map(|operand| operand.ty()).collect();
        let fits = self.ask(|build| op.fits(build.module(), ty, &types));
        self.checked(fits, ty, |build| op.build(build, ty, &values(operands)))
    }
}
