//! The `throughline` command. Each subcommand has a file of its own.

mod compile;
mod files;
mod opt;
mod settings;
mod verify;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Compiles LLVM IR, from any LLVM, to SPIR-V or DXIL with debug info that is never wrong.
#[derive(Parser)]
#[command(name = "throughline", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Compile modules to SPIR-V or DXIL
    Compile(compile::Arguments),
    /// Run passes on a module, and print it as LLVM text
    Opt(opt::Arguments),
    /// Check a module's types, dominance and debug info
    Verify(verify::Arguments),
}

fn main() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Compile(arguments) => compile::run(&arguments),
        Command::Opt(arguments) => opt::run(&arguments),
        Command::Verify(arguments) => verify::run(&arguments),
    };
    outcome.map_or_else(files::Failure::report, |()| ExitCode::SUCCESS)
}
