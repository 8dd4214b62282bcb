//! The names of overloaded intrinsics.

use std::io::Write;

use crate::{FloatKind, Global, GlobalId, GlobalKind, Module, Space, Type, TypeKind};

impl Module {
    /// The intrinsic `name` for these types, declared now if it is missing.
    pub fn declare_intrinsic(&mut self, name: &str, overloads: &[Type], signature: Type) -> GlobalId {
        let mut full = std::mem::take(&mut self.scratch_name);
        full.clear();
        full.extend_from_slice(name.as_bytes());
        for &ty in overloads {
            full.push(b'.');
            // Writing to a vector cannot fail.
            let _ = self.write_overload(&mut full, ty);
        }
        let name = self.strings.intern(&full);
        self.scratch_name = full;
        self.global_named(name)
            .filter(|&id| self[id].ty == signature)
            .unwrap_or_else(|| self.add_global(Global::new(GlobalKind::Function, name, signature, Space::DEFAULT)))
    }

    fn write_overload(&self, name: &mut Vec<u8>, ty: Type) -> std::io::Result<()> {
        let mut suffix = "";
        match self.types[ty] {
            TypeKind::Int(bits) => write!(name, "i{bits}")?,
            TypeKind::Float(FloatKind::BFloat) => write!(name, "bf16")?,
            TypeKind::Float(kind) => write!(name, "f{}", kind.bits())?,
            TypeKind::Pointer { space, .. } => write!(name, "p{space}")?,
            TypeKind::Vector { len, .. } => write!(name, "v{len}")?,
            TypeKind::Array { len, .. } => write!(name, "a{len}")?,
            TypeKind::Named(_) => return write!(name, "s_{}s", self.strings.text(self.types.name(ty))),
            TypeKind::Struct { .. } => {
                write!(name, "sl_")?;
                suffix = "s";
            }
            TypeKind::Target { name: target, .. } => {
                write!(name, "t{}", self.strings.text(target))?;
                suffix = "t";
            }
            _ => write!(name, "isVoid")?,
        }
        self.types.parts(ty).try_for_each(|part| self.write_overload(name, part))?;
        name.write_all(suffix.as_bytes())
    }
}
