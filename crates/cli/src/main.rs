//! The `throughline` command.

fn main() -> std::process::ExitCode {
    throughline_cli::run(std::env::args_os().collect()).into()
}
