//! `throughline completions` and `throughline man`, both made from the definition of the flags.

use clap::CommandFactory;
use clap_complete::Shell;
use clap_mangen::Man;

use crate::files::{self, Failure};
use crate::{Cli, outputs};

pub fn completions(shell: Shell) -> Result<(), Failure> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "throughline", &mut script);
    outputs::write(files::STANDARD_STREAM, &script)
}

/// One page, with the options of each subcommand after the overview.
pub fn page() -> Result<(), Failure> {
    let mut command = Cli::command().disable_help_subcommand(true);
    let mut page = Vec::new();
    command.build();
    Man::new(command.clone()).render(&mut page).map_err(Failure::new)?;
    for subcommand in
        command.get_subcommands().filter(|subcommand| subcommand.get_arguments().any(|flag| flag.get_id() != "help"))
    {
        let mut options = Vec::new();
        Man::new(subcommand.clone()).render_options_section(&mut options).map_err(Failure::new)?;
        let heading = format!(".SH \"THROUGHLINE {}\"", subcommand.get_name().to_uppercase());
        page.extend(String::from_utf8_lossy(&options).replace(".SH OPTIONS", &heading).bytes());
    }
    outputs::write(files::STANDARD_STREAM, &page)
}
