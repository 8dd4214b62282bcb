//! The target triple, which says which conventions a front end followed.

use throughline_ir::{Convention, DataLayout, Module};

/// The triples that share their conventions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Family {
    /// `spir`, `spir64`, `spirv32` and `spirv64`.
    OpenCl,
    /// `spirv` with `vulkan` as its system.
    Vulkan,
    Dxil,
    Nvptx,
    Amdgpu,
    /// `spirv64-amd-amdhsa`: SPIR's address spaces, and AMD's intrinsics.
    AmdSpirv,
    /// HIP with the triple of OpenCL, and its builtins.
    HipSpirv,
    /// Any other triple, or none. Such a module is read as if it had one of the first three.
    Other,
}

impl Family {
    pub fn is_amd(self) -> bool {
        matches!(self, Self::Amdgpu | Self::AmdSpirv)
    }

    /// Whether a plain pointer may lead to any memory.
    pub fn is_flat(self) -> bool {
        matches!(self, Self::Nvptx | Self::Amdgpu | Self::AmdSpirv | Self::HipSpirv)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Triple {
    pub family: Family,
    /// The minor version in a triple such as `spirv64v1.2`.
    pub spirv_version: Option<u8>,
    is_32_bit: bool,
}

impl Triple {
    pub fn of(module: &Module) -> Self {
        let stated = Self::parse(&module.strings.text(module.triple));
        let mut globals = module.globals().iter().map(|&id| &module[id]);
        let implied = match stated.family {
            Family::OpenCl => globals
                .any(|global| module.strings[global.name].starts_with(b"__hip_cuid_"))
                .then_some(Family::HipSpirv),
            // Triton names the triple only to its back end.
            Family::Other if module.triple.is_empty() => {
                let by_convention = globals.find_map(|global| match global.convention {
                    Convention::PTX_KERNEL => Some(Family::Nvptx),
                    Convention::AMDGPU_KERNEL => Some(Family::Amdgpu),
                    _ => None,
                });
                by_convention.or((!module.named_metadata("nvvm.annotations").is_empty()).then_some(Family::Nvptx))
            }
            _ => None,
        };
        Self { family: implied.unwrap_or(stated.family), ..stated }
    }

    fn parse(text: &str) -> Self {
        let (architecture, rest) = text.split_once('-').unwrap_or((text, ""));
        let family = match architecture {
            _ if architecture.starts_with("spir") && rest.contains("vulkan") => Family::Vulkan,
            _ if architecture.starts_with("spir") && rest.starts_with("amd-") => Family::AmdSpirv,
            _ if architecture.starts_with("spir") => Family::OpenCl,
            _ if architecture.starts_with("dxil") => Family::Dxil,
            "nvptx" | "nvptx64" => Family::Nvptx,
            _ if architecture == "amdgcn" || architecture.starts_with("amdgpu") => Family::Amdgpu,
            _ => Family::Other,
        };
        Self {
            family,
            spirv_version: architecture.split_once("1.").and_then(|(_, minor)| minor.parse().ok()),
            is_32_bit: matches!(architecture, "spir" | "nvptx") || architecture.starts_with("spirv32"),
        }
    }

    /// Gives a module without a data layout the one that its triple implies, as LLVM's tools do.
    pub fn assume_layout(self, module: &mut Module) {
        if module.layout.text().is_empty() {
            let text = match self.family {
                _ if self.is_32_bit => "e-p:32:32-i64:64",
                Family::Nvptx => "e-i64:64-i128:128",
                Family::Amdgpu => "e-p3:32:32-p5:32:32-i64:64-A5",
                _ => "e-i64:64",
            };
            module.layout = DataLayout::parse(text).expect("each layout is well formed");
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_architecture_and_the_system_give_the_family() {
        for (text, family) in [
            ("spir64-unknown-unknown", Family::OpenCl),
            ("spirv1.6-unknown-vulkan1.3-compute", Family::Vulkan),
            ("dxilv1.6-pc-shadermodel6.6-compute", Family::Dxil),
            ("nvptx64-nvidia-cuda", Family::Nvptx),
            ("amdgcn-amd-amdhsa", Family::Amdgpu),
            ("spirv64-amd-amdhsa", Family::AmdSpirv),
            ("x86_64-unknown-linux-gnu", Family::Other),
            ("", Family::Other),
        ] {
            assert_eq!(Triple::parse(text).family, family, "{text}");
        }
    }

    #[test]
    fn a_version_counts_only_in_the_architecture() {
        assert_eq!(Triple::parse("spirv64v1.2-unknown-unknown").spirv_version, Some(2));
        assert_eq!(Triple::parse("spirv-unknown-vulkan1.3").spirv_version, None);
    }
}
