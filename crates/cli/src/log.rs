//! `throughline log`

use std::path::PathBuf;

use crate::files::{Failure, Input, STANDARD_STREAM, say};
use crate::outputs;

#[derive(clap::Args)]
pub struct Arguments {
    /// What `compile --reflect` wrote for the module
    #[arg(value_name = "REFLECTION.json")]
    reflection: PathBuf,
    /// The bytes of the buffer whose purpose is `log`; `-` is standard input
    #[arg(value_name = "FILE")]
    buffer: PathBuf,
}

pub fn run(arguments: &Arguments) -> Result<(), Failure> {
    let reflection = Input::read(&arguments.reflection)?;
    let buffer = Input::read(&arguments.buffer)?;
    if buffer.bytes.len() > throughline::MAX_INPUT_BYTES {
        let most = throughline::MAX_INPUT_BYTES >> 20;
        return Err(Failure::new(format_args!("{}: it is larger than the limit of {most} MiB", buffer.name)));
    }
    let log = throughline::read_log(&String::from_utf8_lossy(&reflection.bytes), &buffer.bytes)
        .map_err(|error| reflection.failure(&error))?;
    outputs::write(STANDARD_STREAM, log.text.as_bytes())?;
    if let Some(warning) = log.warning() {
        say(&format!("warning: {}: {warning}", buffer.name));
    }
    log.damage.map_or(Ok(()), |damage| Err(Failure::new(format_args!("{}: {damage}", buffer.name))))
}
