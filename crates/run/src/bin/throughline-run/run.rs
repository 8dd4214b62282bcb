//! Compiles the input for one device, and launches it.

use std::collections::BTreeMap;

use throughline::{Options, Target};
use throughline_cli::files::{Failure, Input, say};
use throughline_run::reflection::{EntryPoint, Reflection};
use throughline_run::{Api, Device, Launch, Outcome};

use crate::history::{self, Event};
use crate::scalar::Scalar;
use crate::{Cli, npy, slots};

/// A buffer or an image, as the kernel has left it.
pub struct Buffer {
    pub name: String,
    pub bytes: Vec<u8>,
    pub has_changed: bool,
    scalar: Scalar,
    shape: Option<Vec<usize>>,
}

impl Buffer {
    pub fn elements(&self) -> impl ExactSizeIterator<Item = String> {
        self.bytes.chunks_exact(self.scalar.bytes).map(|bytes| self.scalar.show(bytes))
    }

    /// A line with at most `most` elements.
    pub fn show(&self, most: usize) -> String {
        let rest =
            self.elements().len().checked_sub(most).filter(|&rest| rest > 0).map(|rest| format!("... {rest} more"));
        format!("{} = {{{}}}\n", self.name, self.elements().take(most).chain(rest).collect::<Vec<_>>().join(", "))
    }

    pub fn as_npy(&self) -> Vec<u8> {
        npy::write(self.scalar, self.shape.as_deref().unwrap_or(&[self.elements().len()]), &self.bytes)
    }
}

pub struct Run {
    /// What tells it from another run.
    pub title: String,
    pub kernel: String,
    pub outcome: Outcome,
    pub buffers: Vec<Buffer>,
    pub sources: BTreeMap<String, String>,
    /// Whether a check has fired.
    pub has_fault: bool,
}

fn only_entry(reflection: &str) -> Result<EntryPoint, Failure> {
    let mut all = Reflection::read(reflection).map_err(Failure::new)?.entry_points;
    let names: Vec<&str> = all.iter().map(|entry| entry.demangled_name.as_deref().unwrap_or(&entry.name)).collect();
    match names[..] {
        [] => Err(Failure::new("the module has no kernel")),
        [_] => Ok(all.remove(0)),
        _ => Err(Failure::usage(format_args!("choose a kernel with --entry: `{}`", names.join("`, `")))),
    }
}

fn check_watched_item(options: &Options, groups: [u32; 3], size: [u32; 3]) -> Result<(), Failure> {
    let [x, y, z] = std::array::from_fn(|axis| u64::from(groups[axis]) * u64::from(size[axis]));
    match options.watch_item.is_some_and(|item| item.into_iter().zip([x, y, z]).any(|(at, end)| u64::from(at) >= end)) {
        true => {
            Err(Failure::usage(format_args!("--watch-item is outside the launch, which has {x},{y},{z} work-items")))
        }
        false => Ok(()),
    }
}

impl Run {
    pub fn new(
        cli: &Cli,
        input: &Input,
        options: &Options,
        device: &Device,
        build_options: &str,
    ) -> Result<Self, Failure> {
        let mut options = options.clone();
        options.target = Some(if device.api() == Api::Vulkan { Target::Vulkan } else { Target::OpenCl });
        options.portable_halves |= device.needs_portable_halves();
        options.reflect = true;
        let output = throughline::compile(&input.bytes, &options).map_err(|error| input.failure(&error))?;
        input.warn(&output.warnings);
        let reflection = output.reflection.expect("it was asked for");
        let entry = only_entry(&reflection)?;
        let size = entry.workgroup_size.unwrap_or([1; 3]);
        check_watched_item(&options, cli.grid, size)?;

        let mut launch = Launch::new(&reflection, &entry.name).map_err(Failure::new)?;
        launch.set_size(cli.grid, size);
        launch.set_repeats(cli.time.map_or(1, u32::from));
        launch.set_build_options(build_options);
        let slots = slots::fill(&mut launch, &cli.arguments)?;
        let before: Vec<_> = slots.iter().map(|slot| slot.bytes(&mut launch)).collect();
        let buffers: Vec<&str> = slots.iter().zip(&before).filter(|it| it.1.is_some()).map(|it| &*it.0.name).collect();
        if let Some(unknown) =
            cli.print.iter().chain(cli.save.iter().map(|it| &it.0)).find(|it| !buffers.contains(&it.as_str()))
        {
            return Err(Failure::usage(format_args!("`{unknown}` is none of the buffers: {}", buffers.join(", "))));
        }
        let title = format!("{} ({})", device.api(), device.name());
        let outcome =
            device.run(&output.bytes, &mut launch).map_err(|error| Failure::new(format_args!("{title}: {error}")))?;
        if outcome.lost > 0 {
            say(&format!("warning: the log is full, and has lost {} of its messages", outcome.lost));
        }

        // A full log may have lost the reports, but not their counters.
        let mut has_counted = |check: &str| {
            launch
                .variable(&format!("{}.{check}", entry.name))
                .is_some_and(|counters| counters.iter().any(|&it| it != 0))
        };
        let has_reported = history::events(&outcome.printed).any(|event| matches!(event, Event::Fault { .. }));
        let has_fault = (options.check_bounds || options.check_nan)
            && (has_reported || has_counted("bounds") || has_counted("nan"));
        let buffer = |(slot, before): (slots::Slot, Option<Vec<u8>>)| {
            let bytes = slot.bytes(&mut launch)?;
            let mut scalars = slot.scalar.into_iter().chain([Scalar::WORD]);
            let scalar = scalars.find(|scalar| bytes.len().is_multiple_of(scalar.bytes)).unwrap_or(Scalar::BYTE);
            Some(Buffer { has_changed: before? != bytes, name: slot.name, bytes, scalar, shape: slot.shape })
        };
        let buffers = slots.into_iter().zip(before).filter_map(buffer).collect();
        let kernel = entry.demangled_name.unwrap_or(entry.name);
        Ok(Self { title, kernel, outcome, buffers, sources: output.sources, has_fault })
    }
}
