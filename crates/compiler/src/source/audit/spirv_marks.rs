//! The decorations and execution modes that metadata spells out in SPIR-V's own numbers.

use spirv::{Decoration, ExecutionMode};
use throughline_ir::{Error, GlobalId, Md, Module, Result};

use super::is_among;

/// By the starts of their names, which hold whichever vendor's suffix the grammar gives them.
const HINTING_DECORATIONS: &str = "Alignment* MaxByteOffset* Constant Restrict* Aliased* NonWritable NonReadable \
    FuncParamAttr NoSignedWrap NoUnsignedWrap FPFastMathMode RelaxedPrecision Uniform* UserSemantic UserType* \
    CacheControl* LatencyControl* AliasScope* NoAlias* ReferencedIndirectly* Clobber* SideEffects* HostAccess* \
    InitMode* ImplementIn* BufferLocation* Register* Memory* Numbanks* Bank* MaxPrivateCopies* Singlepump* Doublepump* \
    MaxReplicates* SimpleDualPort* TrueDualPort* Merge* ForcePow2Depth* Stridesize* Wordsize* BurstCoalesce* \
    CacheSize* DontStaticallyCoalesce* Prefetch* Stall* FuseLoops* MathOpDSPMode* InitiationInterval* MaxConcurrency* \
    PipelineEnable* ConduitKernelArgument* StableKernelArgument* MMHostInterface*";

const HINTING_MODES: &str = "LocalSizeHint* VecTypeHint FPFastMathDefault MaxWorkgroupSize* MaxWorkDim* \
    NoGlobalOffset* NumSIMDWorkitems* SchedulerTargetFmax* StreamingInterface* RegisterMapInterface* \
    MaximumRegisters* NamedMaximumRegisters*";

/// Whether the code means the same without it.
pub(crate) fn is_hinting_decoration(decoration: Decoration) -> bool {
    is_among(HINTING_DECORATIONS, &format!("{decoration:?}"))
}

pub(crate) fn is_hinting_mode(mode: ExecutionMode) -> bool {
    is_among(HINTING_MODES, &format!("{mode:?}"))
}

/// Refuses each decoration of a list that asks for more than a shader does by itself.
pub(super) fn check_for_shader(module: &Module, list: Md) -> Result<()> {
    for &node in module.metadata.elements(list) {
        let number = module.md_u64(module.metadata.element(node, 0));
        let name = match number.and_then(|number| Decoration::from_u32(number.try_into().ok()?)) {
            Some(Decoration::BuiltIn | Decoration::LinkageAttributes | Decoration::NoContraction) => continue,
            Some(decoration) if is_hinting_decoration(decoration) => continue,
            Some(decoration) => format!("the decoration `{decoration:?}`"),
            None => "an unknown decoration".to_owned(),
        };
        return Err(Error::unsupported(format!("{name} in `!spirv.Decorations` is not supported on this target")));
    }
    Ok(())
}

/// Refuses each execution mode of a function that asks for more than a shader does by itself.
pub(super) fn check_modes_for_shader(module: &Module, is_compiled: impl Fn(GlobalId) -> bool) -> Result<()> {
    use ExecutionMode::{ContractionOff, LocalSize, SignedZeroInfNanPreserve, SubgroupSize};
    for &node in module.named_metadata("spirv.ExecutionMode") {
        let subject = module.metadata.element(node, 0).as_value().and_then(|value| module.as_global(value));
        let number = module.md_u64(module.metadata.element(node, 1));
        let name = match number.and_then(|number| ExecutionMode::from_u32(number.try_into().ok()?)) {
            Some(LocalSize | SubgroupSize | ContractionOff | SignedZeroInfNanPreserve) => continue,
            Some(mode) if is_hinting_mode(mode) => continue,
            Some(mode) => format!("the execution mode `{mode:?}`"),
            None => "an unknown execution mode".to_owned(),
        };
        if let Some(function) = subject.filter(|&function| is_compiled(function)) {
            return Err(
                Error::unsupported(format!("{name} is not supported on this target")).in_function(module, function)
            );
        }
    }
    Ok(())
}
