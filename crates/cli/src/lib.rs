//! The `throughline` command. Each subcommand has a file of its own.
//!
//! It is a library for `throughline-run` and the Python package. **It is internal to them**, and may change in any release.

mod compile;
mod explain;
pub mod files;
mod llvm_spirv;
mod log;
mod manual;
mod opt;
pub mod outputs;
mod progress;
pub mod settings;
mod verify;

use std::ffi::OsString;

use clap::{Parser, Subcommand};

/// Compiles LLVM IR from any LLVM, or SPIR-V for OpenCL, to SPIR-V or DXIL with debug info that is never wrong.
#[derive(Parser)]
#[command(name = "throughline", version)]
#[command(after_help = "Examples:
  throughline compile kernel.bc -o kernel.spv
  throughline compile kernel.ll --target dxil --entry blur --workgroup-size 8,8,1 -o blur.dxil
  throughline explain kernel.bc --html kernel.html

Exit status: 0 done, 1 the input is at fault or unsupported, 2 usage.")]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

// Only the subcommand that runs has its flags built.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Compile modules to SPIR-V or DXIL
    Compile(compile::Arguments),
    /// Show source lines beside their code, and where each variable has a value
    Explain(explain::Arguments),
    /// Run passes on a module, and write it as LLVM text or bitcode
    Opt(opt::Arguments),
    /// Check a module's types, dominance and debug info
    Verify(verify::Arguments),
    /// Print what a kernel wrote to its log on Vulkan or Direct3D
    Log(log::Arguments),
    /// Take the command line of the Khronos translator, as when run under its name
    #[command(name = llvm_spirv::NAME, disable_help_flag = true)]
    LlvmSpirv {
        /// See `throughline llvm-spirv --help`
        #[arg(value_name = "ARGS", trailing_var_arg = true, allow_hyphen_values = true)]
        arguments: Vec<OsString>,
    },
    /// Print a script that completes this command in a shell
    Completions { shell: clap_complete::Shell },
    /// Print the manual page
    Man,
}

/// Takes the program's name and its arguments, and gives the exit status.
pub fn run(arguments: Vec<OsString>) -> u8 {
    let outcome = if let Some(llvm) = arguments.first().and_then(|program| llvm_spirv::llvm_in_name(program.as_ref())) {
        llvm_spirv::run(arguments.into_iter().skip(1), llvm)
    } else if arguments.get(1).is_some_and(|command| command == llvm_spirv::NAME) {
        // It has a parser of its own, and building one is a good part of a short run.
        llvm_spirv::run(arguments.into_iter().skip(2), llvm_spirv::NEWEST_LLVM)
    } else if let [_, command, rest @ ..] = &arguments[..]
        && command == "compile"
        && let Some(usual) = compile::Arguments::usual(rest)
    {
        compile::run(&usual)
    } else {
        run_subcommand(arguments)
    };
    outcome.map_or_else(files::Failure::report, |()| 0)
}

// Its frame is many pages deep, and each would be touched.
#[inline(never)]
fn run_subcommand(arguments: Vec<OsString>) -> Result<(), files::Failure> {
    match Cli::parse_from(arguments).command {
        Command::Compile(arguments) => compile::run(&arguments),
        Command::Explain(arguments) => explain::run(&arguments),
        Command::Opt(arguments) => opt::run(&arguments),
        Command::Verify(arguments) => verify::run(&arguments),
        Command::Log(arguments) => log::run(&arguments),
        Command::LlvmSpirv { arguments } => llvm_spirv::run(arguments.into_iter(), llvm_spirv::NEWEST_LLVM),
        Command::Completions { shell } => manual::completions(shell),
        Command::Man => manual::page(),
    }
}
