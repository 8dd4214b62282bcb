//! Runs kernels on real drivers. That happens in a process of its own, so that a crash in a driver fails
//! one test, and so that what a kernel prints can be read.

use std::process::Command;

use anyhow::Result;
pub use throughline_run::Format;
use throughline_run::reflection::{Addressing, ArgumentKind, Filter, SamplerState};
use throughline_run::{Data, Launch};

use crate::tools;

/// The side of the square RGBA float images.
pub const IMAGE_SIDE: usize = 4;
pub const IMAGE_SIZE: [u32; 3] = [IMAGE_SIDE as u32, IMAGE_SIDE as u32, 1];
pub const SAMPLER: SamplerState =
    SamplerState { normalized: true, addressing: Addressing::Repeat, filter: Filter::Linear };
/// The size of each `local` argument that a test does not give.
pub const LOCAL_BYTES: usize = 1024;

#[derive(Clone, Debug, PartialEq)]
pub enum Argument {
    Buffer(Vec<u8>),
    Image(Vec<u8>),
    Value(Vec<u8>),
    /// Local memory of this many bytes.
    Local(usize),
    /// A sampler with normalised coordinates, which repeats and filters linearly.
    Sampler,
    /// On Vulkan, a sampler with these `CLK_*` flags.
    SamplerWith(u32),
    /// On Vulkan, an image of any format and size. Bytes past its first mip level are the next ones.
    Texels(Format, [u32; 3], Vec<u8>),
    /// On Vulkan, a buffer that the kernel does not declare, at [`crate::vulkan::LOG_BINDING`].
    Log(Vec<u8>),
    /// On Vulkan, the buffer that the kernel prints to, in place of the usual one.
    OwnLog(Vec<u8>),
    /// On Vulkan, a buffer whose address goes into an earlier argument: its position, and an offset in it.
    Pointee(usize, usize, Vec<u8>),
}

fn sampler_with(state: u32) -> SamplerState {
    use Addressing::{ClampToBorder, ClampToEdge, MirroredRepeat, Repeat};
    SamplerState {
        normalized: state & 1 != 0,
        addressing: [Addressing::None, ClampToEdge, ClampToBorder, Repeat, MirroredRepeat][state as usize >> 1 & 7],
        filter: if state & 0x20 != 0 { Filter::Linear } else { Filter::Nearest },
    }
}

/// For a runner: what a kind and a file from [`run`] stand for.
pub fn data_of(kind: &str, file: &str) -> Result<Data> {
    let bytes = std::fs::read(file)?;
    let mut parts = kind.split(':');
    let kind = parts.next().unwrap_or_default();
    Ok(match (kind, &parts.map(str::parse).collect::<Result<Vec<u32>, _>>()?[..]) {
        ("image", &[format, x, y, z]) => {
            Data::Texels { format: Format::from_raw(format as i32), size: [x, y, z], bytes }
        }
        ("image", _) => Data::Texels { format: Format::R32G32B32A32_SFLOAT, size: IMAGE_SIZE, bytes },
        ("local", _) => Data::Local(bytes.len() as u32),
        ("sampler", &[state]) => Data::Sampler(sampler_with(state)),
        ("sampler", _) => Data::Sampler(SAMPLER),
        _ => Data::Bytes(bytes),
    })
}

/// For a runner: gives each `local` argument [`LOCAL_BYTES`].
pub fn set_local_memory(launch: &mut Launch) -> Result<()> {
    for (position, argument) in launch.entry().arguments.clone().into_iter().enumerate() {
        if argument.kind == ArgumentKind::Local {
            launch.set_argument(position, Data::Local(LOCAL_BYTES as u32))?;
        }
    }
    Ok(())
}

/// Runs `runner` with a kind and a file for each argument, and updates the buffers and images.
/// Returns what it printed.
pub fn run(runner: &mut Command, arguments: &mut [Argument]) -> Result<String> {
    let folder = tempfile::tempdir()?;
    let file = |position: usize| folder.path().join(position.to_string());
    for (position, argument) in arguments.iter().enumerate() {
        let (kind, bytes) = match argument {
            Argument::SamplerWith(state) => (&*format!("sampler:{state}"), &Vec::new()),
            Argument::Texels(format, [x, y, z], bytes) => (&*format!("image:{}:{x}:{y}:{z}", format.as_raw()), bytes),
            Argument::Pointee(holder, offset, bytes) => (&*format!("pointee:{holder}:{offset}"), bytes),
            Argument::Buffer(bytes) => ("buffer", bytes),
            Argument::Image(bytes) => ("image", bytes),
            Argument::Value(bytes) => ("value", bytes),
            Argument::Local(size) => ("local", &vec![0; *size]),
            Argument::Sampler => ("sampler", &Vec::new()),
            Argument::Log(bytes) => ("log", bytes),
            Argument::OwnLog(bytes) => ("own-log", bytes),
        };
        std::fs::write(file(position), bytes)?;
        runner.arg(kind).arg(file(position));
    }
    let printed = tools::run(runner)?;
    for (position, argument) in arguments.iter_mut().enumerate() {
        if let Argument::Buffer(bytes)
        | Argument::Image(bytes)
        | Argument::Texels(.., bytes)
        | Argument::Log(bytes)
        | Argument::OwnLog(bytes) = argument
        {
            *bytes = std::fs::read(file(position))?;
        }
    }
    Ok(printed)
}
