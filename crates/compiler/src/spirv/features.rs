//! The version, capabilities and extensions of a module. Each starts at nothing, and grows only when
//! the code needs it.

use std::fmt;

use rspirv::dr::Operand;
use spirv::Capability;
use throughline_ir::{Error, Result};

/// The minor number of a SPIR-V 1.x.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Version(pub u8);

impl Version {
    pub const LATEST: Self = Self(6);

    pub fn word(self) -> u32 {
        0x1_0000 | u32::from(self.0) << 8
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "1.{}", self.0)
    }
}

/// The version that has a capability without an extension, if any does. The numbers are those of
/// SPIR-V's section "Capability", whose notes "Missing before version" `rspirv`'s tables leave out.
fn core_version(capability: Capability) -> Option<Version> {
    Some(Version(match capability as u32 {
        ..=57 => 0,
        58..=60 => 1,
        61..=68 | 4427 | 4433..=4437 | 4439 | 4441 | 4442 => 3,
        4464..=4468 => 4,
        69 | 70 | 4448..=4450 | 5301..=5312 | 5345..=5347 => 5,
        71 | 5379 | 6016..=6019 => 6,
        _ => return None,
    }))
}

#[derive(Clone)]
pub(super) struct Features {
    pub version: Version,
    pub capabilities: Vec<Capability>,
    /// Those above, and all that they imply.
    enabled: Vec<Capability>,
    pub extensions: Vec<&'static str>,
    highest_version: Version,
    /// Items such as `+SPV_KHR_bfloat16` and `-all`. The last one that applies decides.
    policy: Vec<String>,
}

impl Features {
    pub fn new(highest_version: Version, policy: Vec<String>) -> Self {
        Self {
            version: Version(0),
            capabilities: Vec::new(),
            enabled: Vec::new(),
            extensions: Vec::new(),
            highest_version,
            policy,
        }
    }

    pub fn allows_version(&self, version: Version) -> bool {
        version <= self.highest_version
    }

    pub fn allows(&self, extension: &str) -> bool {
        super::extensions::is_allowed(&self.policy, extension) == Some(true)
    }

    #[inline]
    pub fn has(&self, capability: Capability) -> bool {
        self.enabled.contains(&capability)
    }

    /// Whether [`Self::require`] would succeed.
    pub fn can_have(&self, capability: Capability) -> bool {
        self.has(capability) || self.clone().require(capability).is_ok()
    }

    /// `what` is the construct to blame if that version is not allowed.
    pub fn require_version(&mut self, version: Version, what: impl fmt::Display) -> Result<()> {
        if !self.allows_version(version) {
            let highest = self.highest_version;
            return Err(Error::unsupported(format!(
                "{what} needs SPIR-V {version}, but the highest version allowed is {highest}"
            )));
        }
        self.version = self.version.max(version);
        Ok(())
    }

    /// Declares an extension, whatever the policy says.
    pub fn add_extension(&mut self, extension: &'static str) {
        if !self.extensions.contains(&extension) {
            self.extensions.push(extension);
        }
    }

    /// Makes something available that the core has from `version` on, and that each of `extensions`
    /// brings too. An extension that is allowed is preferred to a higher version.
    pub fn require_either(
        &mut self,
        version: Option<Version>,
        extensions: &[&'static str],
        what: impl fmt::Display,
    ) -> Result<()> {
        match (version, extensions.iter().find(|extension| self.allows(extension)), extensions.first()) {
            (Some(version), _, _) if version <= self.version => {}
            (_, Some(extension), _) => self.add_extension(extension),
            (Some(version), _, _) => self.require_version(version, what)?,
            (None, _, Some(extension)) => {
                let advice = format!("allow it with --spirv-ext=+{extension}");
                return Err(Error::unsupported(format!("{what} needs the extension {extension}; {advice}")));
            }
            (None, _, None) => {}
        }
        Ok(())
    }

    #[inline]
    pub fn require(&mut self, capability: Capability) -> Result<()> {
        if self.has(capability) { Ok(()) } else { self.add(capability) }
    }

    fn add(&mut self, capability: Capability) -> Result<()> {
        let mut extensions = Operand::Capability(capability).required_extensions();
        extensions.sort_by_key(|extension| extension.starts_with("SPV_ALTERA"));
        self.require_either(core_version(capability), &extensions, format_args!("the capability {capability:?}"))?;
        self.capabilities.push(capability);
        let mut implied = vec![capability];
        while let Some(next) = implied.pop() {
            self.enabled.push(next);
            // `rspirv`'s grammar has this imply `Shader`, but the validator's does not.
            if next != Capability::Int64ImageEXT {
                implied.extend(Operand::Capability(next).required_capabilities());
            }
        }
        Ok(())
    }

    /// Requires one of `choices`, unless one is there already. One that would turn a kernel into a
    /// shader, or the other way round, is the last choice.
    pub fn require_any(&mut self, choices: &[Capability]) -> Result<()> {
        if choices.is_empty() || choices.iter().any(|&choice| self.has(choice)) {
            return Ok(());
        }
        let foreign = if self.has(Capability::Kernel) { Capability::Shader } else { Capability::Kernel };
        let was_mixed = self.has(foreign);
        let suits = |&&choice: &&Capability| {
            let mut trial = self.clone();
            trial.require(choice).is_ok() && !trial.has(foreign)
        };
        let choice = *choices.iter().find(suits).unwrap_or(&choices[0]);
        self.require(choice)?;
        if self.has(foreign) && !was_mixed {
            return Err(Error::unsupported(format!("the capability {choice:?} is not available on this target")));
        }
        Ok(())
    }

    /// Requires what the grammar says that an enumerant needs.
    pub fn require_operand(&mut self, operand: &Operand) -> Result<()> {
        let capabilities = operand.required_capabilities();
        self.require_any(&capabilities)?;
        if capabilities.is_empty() {
            self.require_either(None, &operand.required_extensions(), operand)
        } else {
            Ok(())
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn features(highest: u8, policy: &[&str]) -> Features {
        Features::new(Version(highest), policy.iter().map(|&item| item.to_owned()).collect())
    }

    #[test]
    fn the_last_item_that_applies_decides() {
        let features = features(6, &["+SPV_A", "-all", "+SPV_B", "+SPV_C", "-SPV_C"]);
        assert_eq!(["SPV_A", "SPV_B", "SPV_C"].map(|name| features.allows(name)), [false, true, false]);
    }

    #[test]
    fn an_allowed_extension_is_preferred_to_a_higher_version() {
        for (policy, version, extensions) in [("-all", 6, &[][..]), ("+all", 0, &["SPV_KHR_integer_dot_product"])] {
            let mut features = features(6, &[policy]);
            features.require(Capability::DotProduct).unwrap();
            assert_eq!((features.version, &features.extensions[..]), (Version(version), extensions));
        }
        assert!(!features(5, &[]).can_have(Capability::DotProduct));
    }

    #[test]
    fn an_implied_capability_is_not_declared() {
        let mut features = features(6, &[]);
        features.require(Capability::Int64Atomics).unwrap();
        features.require(Capability::Int64).unwrap();
        assert_eq!(features.capabilities, [Capability::Int64Atomics]);
    }

    #[test]
    fn a_kernel_never_becomes_a_shader() {
        let mut kernel = features(6, &[]);
        kernel.require(Capability::Kernel).unwrap();
        kernel.require_any(&[Capability::ImageQuery, Capability::ImageBasic]).unwrap();
        assert!(kernel.has(Capability::ImageBasic) && !kernel.has(Capability::Shader));
        assert!(kernel.require_any(&[Capability::ImageQuery]).is_err());
    }
}
