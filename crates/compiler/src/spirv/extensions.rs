//! The names of SPIR-V's extensions: which of them a user allows, and which are slips of the pen.

use std::sync::LazyLock;

use rspirv::dr::Operand;
use rspirv::grammar::INSTRUCTION_TABLE;
use rustc_hash::FxHashSet;
use spirv::Capability;

/// No capability has a higher number.
const LAST_CAPABILITY: u32 = 8191;

/// Those that bring no capability and no instruction, and those that only the Khronos translator knows.
/// Toolchains pass long lists of the second kind.
const OUTSIDE_THE_GRAMMAR: &[&str] = &[
    "SPV_EXT_image_raw10_raw12",
    "SPV_EXT_relaxed_printf_string_address_space",
    "SPV_INTEL_16bit_atomics",
    "SPV_INTEL_arithmetic_fence",
    "SPV_INTEL_bfloat16_arithmetic",
    "SPV_INTEL_bindless_images",
    "SPV_INTEL_complex_float_mul_div",
    "SPV_INTEL_debug_module",
    "SPV_INTEL_fast_composite",
    "SPV_INTEL_float4",
    "SPV_INTEL_fp_conversions",
    "SPV_INTEL_global_variable_decorations",
    "SPV_INTEL_hw_thread_queries",
    "SPV_INTEL_joint_matrix",
    "SPV_INTEL_non_constant_addrspace_printf",
    "SPV_INTEL_optnone",
    "SPV_INTEL_predicated_io",
    "SPV_INTEL_sigmoid",
    "SPV_INTEL_subgroup_requirements",
    "SPV_INTEL_tensor_float32_rounding",
    "SPV_INTEL_token_type",
    "SPV_KHR_linkonce_odr",
    "SPV_KHR_maximal_reconvergence",
    "SPV_KHR_no_integer_wrap_decoration",
    "SPV_KHR_non_semantic_info",
    "SPV_KHR_storage_buffer_storage_class",
    "SPV_KHR_subgroup_uniform_control_flow",
];

/// What the last of items such as `+SPV_KHR_bfloat16` and `-all` says of an extension, if any applies.
pub(crate) fn is_allowed(items: &[String], extension: &str) -> Option<bool> {
    // Toolchains still ask for this one by the name of its draft.
    let draft =
        (extension == "SPV_INTEL_global_variable_host_access").then_some("SPV_INTEL_global_variable_decorations");
    let applies =
        |item: &&String| item.get(1..).is_some_and(|name| name == extension || name == "all" || Some(name) == draft);
    items.iter().rfind(applies).map(|item| item.starts_with('+'))
}

pub(crate) fn is_known(name: &str) -> bool {
    static KNOWN: LazyLock<FxHashSet<&str>> = LazyLock::new(|| {
        let capabilities = (0..=LAST_CAPABILITY).filter_map(Capability::from_u32);
        let of_capabilities = capabilities.flat_map(|capability| Operand::Capability(capability).required_extensions());
        let of_instructions = INSTRUCTION_TABLE.iter().flat_map(|entry| entry.extensions);
        of_capabilities.chain(of_instructions.chain(OUTSIDE_THE_GRAMMAR).copied()).collect()
    });
    KNOWN.contains(name)
}
