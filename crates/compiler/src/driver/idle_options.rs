//! Warns of each option that was given and has no effect.

use throughline_ir::Error;

use super::options::{Contraction, DebugInfo, Emit, Options, Target};
use crate::source::EntryPoint;
use crate::spirv::extensions;

pub(super) fn warnings(options: &Options, target: Target, entry_points: &[EntryPoint]) -> Vec<Error> {
    let elsewhere = |wanted: Target| target != wanted;
    let by_target = [
        // Vulkan's modules are always SPIR-V 1.6, so that limit holds there.
        (
            "--spirv-version",
            options.spirv_version.is_some_and(|version| match target {
                Target::OpenCl => false,
                Target::Vulkan => version != (1, 6),
                Target::Dxil => true,
            }),
        ),
        ("--spirv-ext", !options.spirv_extensions.is_empty() && elsewhere(Target::OpenCl)),
        ("--shader-model", options.shader_model.is_some() && elsewhere(Target::Dxil)),
        ("--global-offset", options.global_offset && target == Target::OpenCl),
        ("--buffer-addresses", options.buffer_addresses && elsewhere(Target::Vulkan)),
        // DXIL's halves are always portable, so that wish is met there.
        ("--portable-halves", options.portable_halves && target == Target::OpenCl),
        ("--local-bytes", !options.local_bytes.is_empty() && elsewhere(Target::Dxil)),
        ("`contraction`", options.contraction != Contraction::AsMarked && elsewhere(Target::OpenCl)),
        ("`imported_intrinsics`", !options.imported_intrinsics.is_empty() && elsewhere(Target::OpenCl)),
        ("`keep_auxiliary_data`", options.keep_auxiliary_data && elsewhere(Target::OpenCl)),
        ("`keep_argument_types`", options.keep_argument_types && elsewhere(Target::OpenCl)),
        ("the translator's text format", options.emit == Emit::TranslatorText && target == Target::Dxil),
        ("the dialect in --debug", options.debug_info == Some(DebugInfo::OpenCl) && target == Target::Dxil),
    ];
    let idle = by_target.into_iter().filter(|option| option.1);
    let mut messages: Vec<String> =
        idle.map(|(name, _)| format!("{name} has no effect on {}", target.name())).collect();

    if options.watch_item.is_some() && options.watch.is_empty() {
        messages.push("--watch-item has no effect without --watch".to_owned());
    }
    if options.embed_source && options.watch.is_empty() && options.debug_info == Some(DebugInfo::None) {
        messages.push("--embed-source has no effect with --debug none".to_owned());
    }
    if options.global_offset && target != Target::OpenCl && entry_points.iter().all(|entry| !entry.is_kernel) {
        messages.push("--global-offset has no effect on a shader, which has no arguments".to_owned());
    }
    if options.workgroup_size.is_some()
        && entry_points.iter().all(|entry| entry.workgroup_size != options.workgroup_size)
    {
        messages.push("--workgroup-size has no effect, since no entry point leaves its size open".to_owned());
    }
    let names = options.spirv_extensions.iter().filter_map(|item| item.get(1..)).filter(|&name| name != "all");
    let unknown = names.filter(|name| target == Target::OpenCl && !extensions::is_known(name));
    messages.extend(unknown.map(|name| format!("--spirv-ext names `{name}`, which is no known extension")));
    messages.into_iter().map(Error::unsupported).collect()
}
