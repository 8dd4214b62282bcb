//! Repairs the debug info in another compiler's DXIL container. Every other part keeps its bytes.

use throughline_ir::{self as ir, Error, Module, Result};

use super::diagnostic::Diagnostic;
use crate::dxil;
use crate::passes::{self, Runner};

pub(super) struct Repair<'a> {
    container: &'a [u8],
    /// The code before any pass, which the container's other parts describe.
    code: Vec<u8>,
}

impl<'a> Repair<'a> {
    pub fn start(container: &'a [u8], module: &Module) -> Result<Self> {
        if !ir::is_container(container) {
            return Err(Error::unsupported("`opt` writes a container only from a container; use `compile`"));
        }
        Ok(Self { container, code: ir::write::bitcode(module)? })
    }

    pub fn finish(self, mut module: Module, warnings: &mut Vec<Diagnostic>) -> Result<Vec<u8>> {
        let mut runner = Runner::default();
        runner.apply(&mut module, &[passes::REPAIR_DEBUG_INFO])?;
        warnings.extend(runner.warnings.into_iter().map(Diagnostic::warning));
        if ir::write::bitcode(&module)? != self.code {
            return Err(Error::unsupported("these passes change the code, which a container cannot take; write text"));
        }
        dxil::with_debug_part(self.container, &ir::write::bitcode_with_debug_info(module)?)
    }
}
