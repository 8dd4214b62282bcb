//! What the tests need to ask outside tools: validators, real drivers and Clang.
//! `scripts/oracles` installs those. A tool that is missing fails the test that needs it.

pub mod binary;
pub mod debuggers;
pub mod directives;
pub mod driver;
pub mod dxil;
pub mod file_test;
pub mod front_ends;
pub mod gpus;
pub mod kernel;
pub mod opencl;
pub mod round_trip;
pub mod targets;
pub mod tools;
pub mod vulkan;
pub mod watch;
