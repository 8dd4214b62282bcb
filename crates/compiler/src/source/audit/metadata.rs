//! What becomes of each kind of metadata, each module flag and each variable named `llvm.*`.

use super::Fate::{self, *};
use super::look_up;

const ATTACHMENTS: &[(Fate, &str)] = &[
    (Honoured, "dbg DIAssignID kernel_arg_* reqd_work_group_size reqd_sub_group_size intel_reqd_sub_group_size fpmath"),
    (Honoured, "max_work_group_items"),
    (OnlyOnOpenCl, "spirv.Decorations spirv.ParameterDecorations sycl_explicit_simd"),
    // The first two fix an address. The last changes which work-items share a sub-group.
    (Refused, "absolute_symbol pcsections intel_reqd_workgroup_walk_order"),
    // Promises about values and memory, and leave to order accesses less.
    (
        Hint,
        "tbaa tbaa.struct alias.scope noalias noalias.addrspace range nonnull noundef nofpclass align nofree captures
         dereferenceable dereferenceable_or_null invariant.load invariant.group callees callee_type callback type
         vcall_visibility mmra amdgpu.* max_work_group_size max_linear_work_group_size max_global_work_dim intel-tbaa",
    ),
    (
        Hint,
        "llvm.loop llvm.access.group llvm.mem.parallel_loop_access llvm.index.group irr_loop prof unpredictable
         nontemporal make.implicit memprof callsite section_prefix inline_history work_group_size_hint vec_type_hint
         hlsl.controlflow.hint dx.controlflow.hints min_work_groups_per_cu max_work_groups_per_mp",
    ),
    // For linkers, sanitisers, messages and a front end's own passes.
    (
        Hint,
        "associated exclude implicit.ref nosanitize func_sanitize kcfi_type alloc_token heapallocsite srcloc annotation
         coro.outside.frame sycl* SYCL_* intel_* intel.* hlsl.semantic* julia.* rust.* work_group_num_dim
         work_group_scope work_item_scope parallel_for_work_item",
    ),
];

const NAMED: &[(Fate, &str)] = &[
    (
        Honoured,
        "llvm.dbg.cu llvm.module.flags opencl.kernels nvvm.annotations spirv.ExecutionMode hlsl.cbs dx.rootsignatures
         dx.entryPoints",
    ),
    // OpenCL's memory model is at least as strong as any that `spirv.MemoryModel` can name for a kernel.
    (Hint, "opencl.* spirv.Source spirv.SourceExtensions spirv.Generator spirv.String spirv.MemoryModel"),
    (
        Hint,
        "llvm.ident llvm.commandline llvm.debugify llvm.mir.debugify llvm.errno.tbaa llvm.linker.options
         llvm.dependent-libraries llvm.embedded.objects llvm.gcov llvm.asan.globals llvm.pseudo_probe_desc
         nvvmir.version dx.valver dx.version dx.shaderModel dx.source.* sycl* SYCL_* intel_* julia.*",
    ),
];

const FLAGS: &[(Fate, &str)] = &[
    (Honoured, "dx.nativelowprec dx.resmayalias nvvm-reflect-* amdgpu_printf_kind amdhsa_code_object_version"),
    (
        Hint,
        "CodeView* debug-info-* wchar_size min_enum_size frame-pointer uwtable direct-access-external-data
         override-stack-alignment stack-protector-* cf-protection-* ThinLTO EnableSplitLTOUnit UnifiedLTO LTOPostLink
         SemanticInterposition RtLibUseGOT ProfileSummary amdgpu_code_object_version amdgpu_hostcall amdgpu.* sycl*
         dx.allresourcesbound dx.disable_optimizations openmp openmp-device julia.* intel.*",
    ),
];

pub(super) fn attachment(name: &str) -> Fate {
    look_up(ATTACHMENTS, name).unwrap_or(Unknown)
}

pub(super) fn named(name: &str) -> Fate {
    look_up(NAMED, name).unwrap_or(Unknown)
}

pub(super) fn flag(name: &str) -> Fate {
    match name {
        "Debug Info Version" | "Dwarf Version" => Honoured,
        "PIC Level"
        | "PIE Level"
        | "Code Model"
        | "Source Lang Literal"
        | "Virtual Function Elim"
        | "CG Profile"
        | "SDK Version" => Hint,
        _ => look_up(FLAGS, name).unwrap_or(Unknown),
    }
}

/// The LangRef's "Intrinsic Global Variables".
pub(super) fn special_variable(name: &str) -> Fate {
    let table = [
        (Honoured, "llvm.global_ctors llvm.global_dtors"),
        (Hint, "llvm.used llvm.compiler.used llvm.global.annotations llvm.embedded.* llvm.cmdline"),
    ];
    look_up(&table, name).unwrap_or(Refused)
}
