//! The names that are made from SPIR-V's own: `__spirv_GroupIAdd`, `__spirv_ocl_fma`, `__spirv_BuiltInWorkgroupId`,
//! `__spirv_ConvertFToU_Ruchar_sat_rte`. The grammar is their table.

use rspirv::grammar::{INSTRUCTION_TABLE, OPENCL_STD_100_INSTRUCTION_TABLE};
use spirv::{BuiltIn, Op};

use super::table::Prototype;
use super::{Builtin, LaneOrder, Library, Query, Rounding};

const VARIABLES: [(Query, BuiltIn); 22] = [
    (Query::GlobalId, BuiltIn::GlobalInvocationId),
    (Query::LocalId, BuiltIn::LocalInvocationId),
    (Query::GroupId, BuiltIn::WorkgroupId),
    (Query::GlobalSize, BuiltIn::GlobalSize),
    (Query::LocalSize, BuiltIn::WorkgroupSize),
    (Query::EnqueuedLocalSize, BuiltIn::EnqueuedWorkgroupSize),
    (Query::GroupCount, BuiltIn::NumWorkgroups),
    (Query::GlobalOffset, BuiltIn::GlobalOffset),
    (Query::Dimensions, BuiltIn::WorkDim),
    (Query::GlobalIndex, BuiltIn::GlobalLinearId),
    (Query::LocalIndex, BuiltIn::LocalInvocationIndex),
    (Query::SubgroupSize, BuiltIn::SubgroupSize),
    (Query::FullSubgroupSize, BuiltIn::SubgroupMaxSize),
    (Query::SubgroupCount, BuiltIn::NumSubgroups),
    (Query::EnqueuedSubgroupCount, BuiltIn::NumEnqueuedSubgroups),
    (Query::SubgroupId, BuiltIn::SubgroupId),
    (Query::Lane, BuiltIn::SubgroupLocalInvocationId),
    (Query::LaneMask(LaneOrder::Equal), BuiltIn::SubgroupEqMask),
    (Query::LaneMask(LaneOrder::AtLeast), BuiltIn::SubgroupGeMask),
    (Query::LaneMask(LaneOrder::Above), BuiltIn::SubgroupGtMask),
    (Query::LaneMask(LaneOrder::AtMost), BuiltIn::SubgroupLeMask),
    (Query::LaneMask(LaneOrder::Below), BuiltIn::SubgroupLtMask),
];

impl Query {
    pub fn of_variable(variable: BuiltIn) -> Option<Self> {
        VARIABLES.iter().find(|row| row.1 == variable).map(|row| row.0)
    }

    /// The variable that holds the answer in a SPIR-V kernel.
    pub fn variable(self) -> BuiltIn {
        VARIABLES.iter().find(|row| row.0 == self).expect("each query has a row").1
    }
}

/// The builtin variable that a function or a global of this name stands for.
pub(crate) fn variable_named(name: &str) -> Option<BuiltIn> {
    name.strip_prefix("__spirv_BuiltIn")?.parse().ok()
}

pub(super) fn find(prototype: Prototype) -> Option<Builtin> {
    let name = prototype.signature.name.strip_prefix("__spirv_")?;
    if let Some(variable) = variable_named(&prototype.signature.name).filter(|_| prototype.params.len() <= 1) {
        return Some(Query::of_variable(variable).map_or(Builtin::Variable(variable), Builtin::Query));
    }
    if let Some(name) = name.strip_prefix("ocl_") {
        let function = library_function(name.split_once("_R").map_or(name, |(name, _)| name))?;
        let fits = super::opencl::operands_of(function).is_none_or(|operands| prototype.takes(operands));
        return fits.then_some(Builtin::Library(function));
    }
    // After the name may come the type of the result, and for a conversion its options.
    let (stem, options) = name.split_at(name.find(['_', '.']).unwrap_or(name.len()));
    let (options, rounding) = Rounding::split(options);
    // Pointers always have their types here, so the forms for untyped ones are not needed.
    let op = core_instruction(if stem == "UntypedAccessChainKHR" { "AccessChain" } else { stem })?;
    Some(Builtin::Instruction { op, rounding, saturates: options.ends_with("_sat") })
}

/// The core instruction with this name, less its `Op`. The grammar lists each under one name only,
/// so a vendor's suffix may be missing there, or be another's.
pub(crate) fn core_instruction(name: &str) -> Option<Op> {
    /// SPIR-V keeps the opcodes below this for its own.
    const FIRST_VENDOR_OPCODE: u32 = 4096;
    fn stem(name: &str) -> &str {
        ["KHR", "EXT", "INTEL", "ALTERA"].iter().find_map(|vendor| name.strip_suffix(vendor)).unwrap_or(name)
    }
    let renamed = || {
        let mut of_vendors = INSTRUCTION_TABLE.iter().filter(|entry| entry.opcode as u32 >= FIRST_VENDOR_OPCODE);
        of_vendors.find(|entry| stem(name) != name && stem(entry.opname) == stem(name))
    };
    INSTRUCTION_TABLE.iter().find(|entry| entry.opname == name).or_else(renamed).map(|entry| entry.opcode)
}

pub(super) fn library_function(name: &str) -> Option<Library> {
    let entry = OPENCL_STD_100_INSTRUCTION_TABLE.iter().find(|entry| entry.opname == name)?;
    Library::from_u32(entry.opcode.into())
}
