//! Finds the entry points to compile.

use throughline_ir::{AttributeValue, Convention, Error, GlobalId, Module, Result, Slot, Type};

use super::EntryPoint;
use crate::Options;
use crate::passes::is_entry_point;

pub(crate) fn find(module: &Module, options: &Options) -> Result<Vec<EntryPoint>> {
    let mut functions = module.defined_functions();
    functions.retain(|&function| is_entry_point(module, function));
    if let Some(wanted) = &options.entry {
        let names: Vec<String> = functions.iter().map(|&function| format!("`{}`", module.name_of(function))).collect();
        functions.retain(|&function| module.name_of(function) == wanted.as_str());
        if functions.is_empty() && !names.is_empty() {
            return Err(Error::new(format!("there is no entry point `{wanted}`, only {}", names.join(", "))));
        }
    }
    if functions.is_empty() && !module.named_metadata("dx.entryPoints").is_empty() {
        return Err(Error::new("the module is DXIL already, which `opt` and `verify` read but `compile` does not"));
    }
    if functions.is_empty() {
        return Err(Error::new("the module has no kernel and no shader entry point"));
    }
    let describe = |function| describe(module, function, options).map_err(|error| error.in_function(module, function));
    functions.into_iter().map(describe).collect()
}

fn describe(module: &Module, function: GlobalId, options: &Options) -> Result<EntryPoint> {
    let text = |name: &str| match module.attribute(module[function].attributes, Slot::Function, name)? {
        AttributeValue::Quoted(text) => Some(module.strings.text(text)),
        _ => None,
    };
    if let Some(stage) = text("hlsl.shader").filter(|stage| stage != "compute") {
        return Err(Error::new(format!("a {stage} shader is not supported, only compute shaders are")));
    }
    if module.types.result(module[function].ty) != Type::VOID {
        return Err(Error::new("an entry point cannot return a value"));
    }
    let required = module.metadata.elements(module.attachment(module[function].attachments, "reqd_work_group_size"));
    let stated: Vec<Option<u32>> = match text("hlsl.numthreads") {
        Some(numbers) => numbers.split(',').map(|number| number.trim().parse().ok()).collect(),
        None => required.iter().map(|&number| module.md_u64(number)?.try_into().ok()).collect(),
    };
    let is_kernel = module[function].convention == Convention::SPIR_KERNEL;
    let workgroup_size = match stated[..] {
        [] if is_kernel || options.workgroup_size.is_some() => options.workgroup_size,
        [Some(x), Some(y), Some(z)] => Some([x, y, z]),
        [Some(x), Some(y)] => Some([x, y, 1]),
        [Some(x)] => Some([x, 1, 1]),
        _ => return Err(Error::new("the size of the work-group is missing, or is not three numbers")),
    };
    if workgroup_size.is_some_and(|size| size.contains(&0)) {
        return Err(Error::new("the size of the work-group is 0"));
    }
    let name = module.name_of(function).into_owned();
    Ok(EntryPoint {
        function,
        name,
        is_kernel,
        workgroup_size,
        arguments: Vec::new(),
        resources: Vec::new(),
        constants: Vec::new(),
    })
}
