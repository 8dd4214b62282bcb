//! The `throughline-run` command. It is apart from `throughline`, which loads no driver and so starts fast.

mod compare;
mod history;
mod npy;
mod run;
mod scalar;
mod slots;
mod trace;
mod values;

use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Parser, ValueEnum};
use throughline::{DebugInfo, Options, Target};
use throughline_cli::files::{Failure, Input, STANDARD_STREAM, say};
use throughline_cli::outputs::{self, Content, Guard};
use throughline_cli::settings::Settings;
use throughline_run::{Api, Device};

use crate::run::Run;

const APIS: [Api; 2] = [Api::Vulkan, Api::OpenCl];
/// How many elements of a buffer are printed unless all are asked for.
const FIRST_ELEMENTS: usize = 16;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Sides {
    /// Vulkan and OpenCL
    Apis,
    /// -O0 and -O1
    Levels,
}

/// Compiles a kernel, launches it on Vulkan or OpenCL, and shows what it did.
#[derive(Parser)]
#[command(name = "throughline-run", version, allow_negative_numbers = true)]
#[command(mut_arg("target", |it| it.help("The API to run on [default: Vulkan if it has a device, or else OpenCL]")))]
#[command(
    after_help = "An argument is one of these. A type such as `f32:` may come first; by default it is the source's.
  3   1.5,2,-1   u32:7,f32:0.5   numbers; a list that starts with a minus needs its type or its name
  zeros:256   range:256          that many zeros, or 0, 1, 2 and so on
  @data.bin   data.npy           a raw file, or one of NumPy's
  NAME=...                       any of those, for the argument of that name

Examples:
  throughline-run saxpy.bc --grid 4 --workgroup-size 64,1,1 y.npy x.npy 2.5 --save y=result.npy
  throughline-run blur.bc --check bounds,nan zeros:64 range:64
  throughline-run blur.bc --trace blur.html --watch-item 5,0,0 --grid 64 zeros:64 range:64

Exit status: 0 done, 1 a check fired, the runs differ or it could not run, 2 usage."
)]
struct Cli {
    /// Whatever `throughline compile` takes; `-` is standard input
    #[arg(value_name = "IN", required_unless_present = "devices")]
    input: Option<PathBuf>,
    /// The kernel's arguments in order, or a shader's resources
    #[arg(value_name = "ARGUMENT")]
    arguments: Vec<String>,
    /// The number of work-groups
    #[arg(long, value_name = "X[,Y[,Z]]", default_value = "1", value_parser = grid)]
    grid: [u32; 3],
    /// List the devices, and do nothing else
    #[arg(long, exclusive = true)]
    devices: bool,
    /// The first device with this in its name [default: the first, and a GPU if there is one]
    #[arg(long, value_name = "NAME")]
    device: Option<String>,
    /// Print all of these buffers [default: the start of each that has changed]
    #[arg(long, value_name = "NAME[,NAME...]", value_delimiter = ',')]
    print: Vec<String>,
    /// Write a buffer to a file: raw, or for NumPy if it ends with .npy; may be repeated
    #[arg(long, value_name = "NAME=FILE", value_parser = destination)]
    save: Vec<(String, PathBuf)>,
    /// Watch every variable, and write a page that steps through the work-item's run
    #[arg(long, value_name = "FILE.html")]
    trace: Option<PathBuf>,
    /// Run twice, and name the first line and variable that differ
    #[arg(long, value_name = "SIDES", num_args = 0..=1, require_equals = true, default_missing_value = "apis")]
    #[arg(conflicts_with_all = ["trace", "save", "print", "time"])]
    compare: Option<Sides>,
    /// How far two floats may differ for --compare, as a share of the larger
    #[arg(long, value_name = "SHARE", default_value_t = 1e-4, requires = "compare")]
    tolerance: f64,
    /// Run this many times on the same buffers, and print the time of the fastest
    #[arg(long, value_name = "N")]
    time: Option<NonZeroU32>,
    #[command(flatten, next_help_heading = "Compiling")]
    settings: Settings,
}

fn grid(text: &str) -> Result<[u32; 3], &'static str> {
    let counts: Result<Vec<NonZeroU32>, _> = text.split(',').map(|count| count.trim().parse()).collect();
    let counts = counts.ok().filter(|counts| counts.len() <= 3).ok_or("expected one to three positive numbers")?;
    Ok([0, 1, 2].map(|axis| counts.get(axis).map_or(1, |count| count.get())))
}

fn destination(text: &str) -> Result<(String, PathBuf), &'static str> {
    text.split_once('=').map(|(name, path)| (name.to_owned(), path.into())).ok_or("expected NAME=FILE")
}

fn print(text: &str) -> Result<(), Failure> {
    outputs::write(STANDARD_STREAM, text.as_bytes())
}

/// Says whether there are any.
fn list_devices() -> Result<bool, Failure> {
    let mut text = String::new();
    for api in APIS {
        match Device::all(api) {
            Ok(all) => text.extend(all.iter().map(|device| format!("{api}: {}\n", device.name()))),
            Err(error) => say(&error.to_string()),
        }
    }
    print(&text).map(|()| !text.is_empty())
}

/// The first device of these APIs that has `wanted` in its name. A driver is loaded only if it is needed.
fn choose(apis: &[Api], wanted: Option<&str>) -> Result<Device, Failure> {
    let is_wanted = |device: &Device| wanted.is_none_or(|it| device.name().to_lowercase().contains(&it.to_lowercase()));
    let mut troubles = Vec::new();
    for &api in apis {
        match Device::all(api).map(|all| all.into_iter().find(is_wanted)) {
            Ok(Some(device)) => return Ok(device),
            Ok(None) => troubles.push(format!("no {api} device has that name; --devices lists them")),
            Err(error) => troubles.push(error.to_string()),
        }
    }
    Err(Failure::new(troubles.join("\nerror: ")))
}

fn device_for(cli: &Cli, options: &Options) -> Result<Device, Failure> {
    let apis: &[Api] = match options.target {
        None => &APIS,
        Some(Target::Vulkan) => &[Api::Vulkan],
        Some(Target::OpenCl) => &[Api::OpenCl],
        Some(_) => return Err(Failure::usage("only the targets `vulkan` and `opencl` can be launched")),
    };
    choose(apis, cli.device.as_deref())
}

fn compare(cli: &Cli, input: &Input, mut options: Options, sides: Sides) -> Result<bool, Failure> {
    if options.watch.is_empty() {
        options.watch.push("private".to_owned());
    }
    let runs = match sides {
        Sides::Apis if options.target.is_some() => {
            return Err(Failure::usage("--compare runs both targets; for one, use --compare=levels"));
        }
        Sides::Apis => {
            // A name must fit some device, but need not fit one on each side.
            if cli.device.is_some() {
                choose(&APIS, cli.device.as_deref())?;
            }
            let device = |api: Api| choose(&[api], cli.device.as_deref()).or_else(|_| choose(&[api], None));
            APIS.map(|api| Ok(Run { title: api.to_string(), ..Run::new(cli, input, &options, &device(api)?, "")? }))
        }
        Sides::Levels => {
            let device = device_for(cli, &options)?;
            [("-O0", false, "-cl-opt-disable"), ("-O1", true, "")].map(|(title, optimizes, build_options)| {
                options.optimize = optimizes;
                Ok(Run { title: title.to_owned(), ..Run::new(cli, input, &options, &device, build_options)? })
            })
        }
    };
    let [first, second]: [Result<Run, Failure>; 2] = runs;
    let runs = [&first?, &second?];
    for run in runs.iter().filter(|run| run.has_fault) {
        print(&format!("on {}:\n{}", run.title, history::without_changes(&run.outcome.printed)))?;
    }
    let (text, agree) = compare::compare(runs, cli.tolerance);
    print(&text).map(|()| agree && runs.iter().all(|run| !run.has_fault))
}

/// Says whether all went well.
fn launch(cli: &Cli, path: &PathBuf) -> Result<bool, Failure> {
    let mut options = cli.settings.options()?;
    let guard = Guard::new([path].into_iter().chain(&cli.settings.link));
    guard.check(cli.save.iter().map(|it| it.1.as_path()).chain(cli.trace.as_deref()))?;
    let input = Input::read(path)?;
    if let Some(sides) = cli.compare {
        return compare(cli, &input, options, sides);
    }
    if cli.trace.is_some() {
        // The text is for the page, and the module need not carry it.
        options.embed_source = true;
        options.debug_info.get_or_insert(DebugInfo::None);
        options.watch.extend(options.watch.is_empty().then(|| "all".to_owned()));
    }
    let run = Run::new(cli, &input, &options, &device_for(cli, &options)?, "")?;

    let printed = &run.outcome.printed;
    let mut text = if cli.trace.is_some() { history::without_changes(printed) } else { printed.clone() };
    text.extend((!text.is_empty() && !text.ends_with('\n')).then_some('\n'));
    let mut files: Vec<(&Path, Vec<u8>)> = Vec::new();
    for buffer in &run.buffers {
        let destinations = || cli.save.iter().filter(|it| it.0 == buffer.name).map(|it| it.1.as_path());
        for path in destinations() {
            let is_npy = path.extension().is_some_and(|extension| extension == "npy");
            files.push((path, if is_npy { buffer.as_npy() } else { buffer.bytes.clone() }));
        }
        if cli.print.contains(&buffer.name) {
            text += &buffer.show(usize::MAX);
        } else if cli.print.is_empty() && cli.save.is_empty() && buffer.has_changed {
            text += &buffer.show(FIRST_ELEMENTS);
        }
    }
    if let Some(repeats) = cli.time {
        text += &format!("fastest of {repeats} on {}: {:.3} ms\n", run.title, run.outcome.time.as_secs_f64() * 1e3);
    }
    files.extend(
        cli.trace.as_deref().map(|path| (path, trace::page(&run, options.watch_item.unwrap_or_default()).into())),
    );
    print(&text)?;
    guard.write_all(&files.iter().map(|(path, bytes)| (*path, Content::Bytes(bytes))).collect::<Vec<_>>())?;
    Ok(!run.has_fault)
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    match cli.input.as_ref().map_or_else(list_devices, |path| launch(&cli, path)) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(failure) => failure.report().into(),
    }
}
