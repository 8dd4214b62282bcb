//! What each parameter of a kernel is to the host.

use throughline_ir::{AttributeValue, Body, GlobalId, Module, Slot, Space, Type};

use super::{Handle, Image, property};

pub(crate) struct Parameter {
    /// Empty if the input does not name it.
    pub name: String,
    pub kind: ParameterKind,
}

#[derive(Clone, Copy)]
pub(crate) enum ParameterKind {
    /// A copy of this type. The parameter is that value, or with `byval` a pointer to it.
    Value {
        ty: Type,
        align: u64,
    },
    Pointer(Space),
    Handle(Handle),
    /// A target type of no known meaning, or a vector of pointers.
    Other,
}

impl Parameter {
    pub fn of(module: &Module, kernel: GlobalId, body: &Body, position: usize) -> Self {
        let own_name = || module.strings.text(body.params[position].name).into_owned();
        let name = stated(module, kernel, "kernel_arg_name", position).filter(|name| !name.is_empty());
        Self { name: name.unwrap_or_else(own_name), kind: kind(module, kernel, position) }
    }
}

/// What one of the `!kernel_arg_*` lists says of a parameter.
fn stated(module: &Module, kernel: GlobalId, list: &str, position: usize) -> Option<String> {
    Some(String::from_utf8_lossy(module.md_bytes(*property(module, kernel, list).get(position)?)).into_owned())
}

/// The name of the handle that a kernel's metadata says that a parameter is, for [`Handle::from_name`].
pub(crate) fn stated_handle(module: &Module, kernel: GlobalId, position: usize) -> Option<String> {
    let text = |list: &str| stated(module, kernel, list, position);
    let base = text("kernel_arg_base_type").or_else(|| text("kernel_arg_type"))?;
    let is_pipe = text("kernel_arg_type_qual").is_some_and(|qualifiers| qualifiers.contains("pipe"));
    let kind = if is_pipe { "pipe" } else { base.strip_suffix("_t")? };
    let access = match text("kernel_arg_access_qual").as_deref() {
        Some("read_only") => "_ro",
        Some("write_only") => "_wo",
        Some("read_write") => "_rw",
        _ => "",
    };
    Some(format!("ocl_{kind}{access}"))
}

fn kind(module: &Module, kernel: GlobalId, position: usize) -> ParameterKind {
    let ty = module.types.params(module[kernel].ty)[position];
    if let Some(value) = by_value(module, kernel, position) {
        return value;
    }
    let is_pointer = module.types.is_pointer(ty);
    let stated =
        stated_handle(module, kernel, position).filter(|_| is_pointer).and_then(|name| Handle::from_name(&name));
    match (Handle::of(module, ty), stated) {
        // Before Clang 3.9 an image's type lacks its access.
        (Some(Handle::Image(image)), Some(Handle::Image(stated))) if image.is_read_only() => {
            ParameterKind::Handle(Handle::Image(Image { access: stated.access, ..image }))
        }
        (Some(handle), _) | (None, Some(handle)) => ParameterKind::Handle(handle),
        (None, None) if is_pointer => ParameterKind::Pointer(module.types.space_of(ty)),
        (None, None) => ParameterKind::Other,
    }
}

fn by_value(module: &Module, kernel: GlobalId, position: usize) -> Option<ParameterKind> {
    let attribute = |name: &str| module.attribute(module[kernel].attributes, Slot::Param(position), name);
    let param = module.types.params(module[kernel].ty)[position];
    let ty = match attribute("byval") {
        Some(AttributeValue::Type(held)) => held,
        Some(_) => module.types.pointee(param)?,
        None => Some(param).filter(|&ty| !module.is_reference(module.types.scalar(ty)))?,
    };
    let align = match attribute("align") {
        Some(AttributeValue::Int(align)) => align,
        // OpenCL C 3.0, 6.3.5: a number or a vector is aligned to its size, whatever the data layout says.
        _ if !module.types.is_aggregate(ty) => module.store_size(ty).next_power_of_two(),
        _ => module.align_of(ty),
    };
    Some(ParameterKind::Value { ty, align })
}
