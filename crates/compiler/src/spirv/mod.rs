//! The SPIR-V back ends.
//!
//! A target lowers the module until one IR instruction is about one SPIR-V instruction. The shared
//! [`Emitter`] then writes the code without looking at debug info, and notes where each instruction
//! went. Last, [`debug`] describes that code.

mod atomics;
mod binary;
mod constants;
mod debug;
mod emitter;
pub(crate) mod extensions;
mod features;
mod function;
mod grammar;
mod insertions;
mod instructions;
mod machine;
mod marks;
mod memory;
mod opcodes;
pub(crate) mod opencl;
pub(crate) mod text;
mod types;
pub(crate) mod vulkan;
mod writer;

pub(crate) use binary::Binary;
pub(crate) use debug::{DebugSettings, Dialect};
use emitter::{Emitter, Hooks, Typed};
use features::{Features, Version};
use function::{Layout, Merge};
use writer::{Id, Writer};

/// The members of one constant: an instruction has at most 65,535 words, three of which are not members.
const LONGEST_CONSTANT: u64 = 65_532;
