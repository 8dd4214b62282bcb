//! What becomes of each attribute and each operand bundle. The LangRef has a section for each kind.

use super::Fate::{self, *};
use super::look_up;

const KEYWORDS: &[(Fate, &str)] = &[
    (Honoured, "align byval byref sret signext zeroext elementtype convergent noduplicate denormal_fpenv"),
    // These need a stack that the code lays out itself, or that outlives a return.
    (Refused, "inalloca preallocated naked returns_twice presplitcoroutine"),
    // Promises about values and memory. Where one is broken, the input has no meaning.
    (
        Hint,
        "noalias nocapture captures nonnull noundef dereferenceable dereferenceable_or_null range nofpclass returned
         readnone readonly writeonly writable initializes dead_on_unwind dead_on_return immarg memory argmemonly
         inaccessiblememonly inaccessiblemem_or_argmemonly noreturn nounwind norecurse willreturn mustprogress nofree
         nosync nocallback speculatable nodivergencesource nocreateundeforpoison vscale_range alloc* coro_*",
    ),
    // These forbid what no pass here does. Under `strictfp` each operation is an intrinsic that states its mode.
    (Hint, "nobuiltin builtin nomerge noipa nooutline noimplicitfloat null_pointer_is_valid strictfp"),
    (Hint, "alwaysinline inlinehint noinline flatten optnone optsize minsize optdebug optforfuzzing cold hot"),
    // A CPU's registers, stack and loader.
    (
        Hint,
        "inreg nest noext swift* alignstack noredzone uwtable nonlazybind jumptable hybrid_patchable
         fn_ret_thunk_extern",
    ),
    // Hardening and instrumentation, which change no result.
    (
        Hint,
        "ssp sspreq sspstrong safestack shadowcallstack nocf_check speculative_load_hardening sanitize_* nosanitize_*
         disable_sanitizer_instrumentation noprofile skipprofile",
    ),
];

const QUOTED: &[(Fate, &str)] = &[
    (
        Honoured,
        "hlsl.shader hlsl.numthreads hlsl.wavesize enable-maximal-reconvergence denormal-fp-math denormal-fp-math-f32
         fpbuiltin-max-error correctly-rounded-divide-sqrt-fp-math nvvm.reqntid nvvm.maxntid target-cpu
         target-features",
    ),
    (OnlyOnOpenCl, "VC* CMGenxMain"),
    (
        Refused,
        "instrument-function-* dontcall-error fp32-denorm-mode nvvm.cluster_dim nvvm.blocksareclusters sycl-unmasked
         CMGenxSIMT",
    ),
    // Leave to round otherwise.
    (
        Hint,
        "unsafe-fp-math no-infs-fp-math no-nans-fp-math no-signed-zeros-fp-math no-trapping-math approx-func-fp-math
         less-precise-fpmad reciprocal-estimates denorms-are-zero",
    ),
    // Promises, and wishes about a vendor's registers.
    (
        Hint,
        "uniform-work-group-size amdgpu-* nvvm.minctasm nvvm.maxnreg nvvm.maxclusterrank
         nvvm.grid_constant alloc-family alloc-variant-zeroed modular-format llvm.assume
         waveops-include-helper-lanes",
    ),
    // A CPU's code generator.
    (
        Hint,
        "frame-pointer no-frame-pointer-elim* stack-protector-* stack-probe-size probe-stack no-stack-arg-probe
         stackrealign no-realign-stack disable-tail-calls no-jump-tables min-legal-vector-width prefer-vector-width
         use-soft-float tune-cpu no-builtins no-builtin-* no-inline-line-tables vector-function-abi-variant
         warn-stack-size use-sample-profile patchable-function*",
    ),
    // What a front end's own passes and its runtime read.
    (
        Hint,
        "hlsl.export referenced-indirectly enqueued-block device-init device-fini sycl* indirectly-callable
         calls-indirectly virtual-call intel-lang oclrt prefer_dsp loopopt-pipeline kernel openmp-target-declare julia.*
         nvvm.kernel",
    ),
];

/// LLVM gives every keyword a meaning, so one that is not listed is not safe to drop.
pub(super) fn keyword(name: &str) -> Fate {
    look_up(KEYWORDS, name).unwrap_or(Refused)
}

pub(super) fn quoted(name: &str) -> Fate {
    look_up(QUOTED, name).unwrap_or(Unknown)
}

/// `llvm.assume` takes attributes as its bundles. Any other may read or change all of memory.
pub(super) fn bundle(tag: &str) -> Fate {
    match tag {
        "convergencectrl" => Honoured,
        "align" | "ignore" | "separate_storage" => Hint,
        _ if keyword(tag) == Hint => Hint,
        _ => Refused,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_attribute_that_bitcode_can_hold_is_listed() {
        let missing: Vec<_> =
            throughline_ir::attribute_names().filter(|name| look_up(KEYWORDS, name).is_none()).collect();
        assert_eq!(missing, [""; 0]);
    }
}
