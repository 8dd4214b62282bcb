//! The stated limits on input. Past one, a reader refuses at once.
//!
//! Code may recurse over types, constants and inline metadata because of these. It may not recurse
//! over blocks, uses or numbered metadata, which have no limit on depth.

/// How deeply types, constants and inline metadata may nest.
pub const NESTING: usize = 256;

/// The size of an input file in bytes. It keeps every index within its 29 bits.
pub const INPUT_BYTES: usize = 1 << 29;

/// The number of lanes in a vector.
pub const VECTOR_LANES: u32 = 1 << 16;

/// The width of an integer type, as in LLVM.
pub const INTEGER_BITS: u32 = 1 << 23;

/// The lanes and words that the short forms of constants, such as `splat`, may stand for in one module.
pub const SPELLED_OUT_PARTS: usize = 1 << 24;

/// The instructions that inlining, legalising or lowering pointers may each add to a module.
pub const ADDED_INSTRUCTIONS: usize = 1 << 22;

/// The bytes of a variable or of a by-value argument in a shader. No device has room for more.
pub const VARIABLE_BYTES: u64 = 1 << 24;

/// The objects that one pointer may lead to, on a target that has to tell them apart.
pub const ROOTS: usize = 1024;
