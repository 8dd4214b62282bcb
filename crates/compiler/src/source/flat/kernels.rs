//! How NVIDIA's and AMD's targets mark a kernel and bound its launch.

use rustc_hash::FxHashMap;
use throughline_ir::{Convention, Error, GlobalId, GlobalKind, Md, Module, Result};

use crate::source::entry_points::{MOST_ITEMS, stated_numbers, subject};

/// Gives each kernel OpenCL's mark, and its bounds as properties.
pub(in crate::source) fn adopt(module: &mut Module) -> Result<()> {
    let annotations = take_annotations(module);
    for function in module.defined_functions() {
        let annotated = |key: &str| annotations.get(&function)?.get(key).copied();
        let conventions = [Convention::PTX_KERNEL, Convention::AMDGPU_KERNEL, Convention::SPIR_KERNEL];
        if conventions.contains(&module[function].convention) || annotated("kernel") == Some(1) {
            module[function].convention = Convention::SPIR_KERNEL;
            adopt_bounds(module, function, annotated).map_err(|error| error.in_function(module, function))?;
        }
    }
    name_by_aliases(module);
    Ok(())
}

/// Before LLVM 21, `!nvvm.annotations` has what are now attributes: a function, then keys and their values.
fn take_annotations(module: &mut Module) -> FxHashMap<GlobalId, FxHashMap<String, u32>> {
    let mut all = FxHashMap::<GlobalId, FxHashMap<String, u32>>::default();
    for &node in module.named_metadata("nvvm.annotations") {
        let Some(function) = subject(module, node) else { continue };
        let entry = |pair: &[Md]| {
            Some((String::from_utf8_lossy(module.md_bytes(pair[0])).into_owned(), module.md_u64(pair[1])? as u32))
        };
        all.entry(function).or_default().extend(module.metadata.elements(node)[1..].chunks_exact(2).filter_map(entry));
    }
    module.metadata.named.retain(|&(name, _)| module.strings[name] != *b"nvvm.annotations");
    all
}

fn adopt_bounds(module: &mut Module, kernel: GlobalId, annotated: impl Fn(&str) -> Option<u32>) -> Result<()> {
    let axes = |attribute: &str, key: &str| {
        let by_axis = ["x", "y", "z"].map(|axis| annotated(&format!("{key}{axis}")));
        match by_axis.iter().any(Option::is_some) {
            true => Ok(by_axis.map(|size| size.unwrap_or(1)).to_vec()),
            false => stated_numbers(module, kernel, attribute, &[]),
        }
    };
    let mut required = axes("nvvm.reqntid", "reqntid")?;
    if !required.is_empty() {
        required.resize(required.len().max(3), 1);
    }
    let greatest = axes("nvvm.maxntid", "maxntid")?;
    let clusters =
        [axes("nvvm.cluster_dim", "cluster_dim_")?, stated_numbers(module, kernel, "amdgpu-cluster-dims", &[])?];
    // AMD writes 0 for a kernel without clusters, and 1024 for one that leaves them to the launch.
    if clusters.iter().flatten().any(|size| (2..1024).contains(size)) {
        return Err(Error::unsupported("clusters of work-groups are not supported"));
    }
    let range = stated_numbers(module, kernel, "amdgpu-flat-work-group-size", &[])?;
    let most_items = greatest.into_iter().reduce(u32::saturating_mul).or(range.last().copied());
    set_property(module, kernel, "reqd_work_group_size", &required);
    set_property(module, kernel, MOST_ITEMS, most_items.as_slice());
    Ok(())
}

fn set_property(module: &mut Module, kernel: GlobalId, name: &str, numbers: &[u32]) {
    if !numbers.is_empty() {
        let numbers: Vec<Md> = numbers.iter().map(|&number| module.md_i32(number)).collect();
        let node = module.metadata.tuple(&numbers);
        module[kernel].attachments = module.with_attachment(module[kernel].attachments, name, node);
    }
}

/// Zig exports a kernel as an alias of a private function. The two change names.
fn name_by_aliases(module: &mut Module) {
    for alias in module.globals().to_vec() {
        let kernel = module.behind_aliases(alias);
        if module[alias].kind == GlobalKind::Alias
            && !module[alias].linkage.is_local()
            && module[kernel].convention == Convention::SPIR_KERNEL
            && module[kernel].linkage.is_local()
        {
            let name = module[alias].name;
            module.rename(alias, module[kernel].name);
            module.rename(kernel, name);
            module[kernel].linkage = module[alias].linkage;
        }
    }
}
