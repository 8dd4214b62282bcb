//! `run-opencl MODULE BUILD_OPTIONS KERNEL ITEMS [buffer|image|value|local|sampler FILE]...`
//!
//! Builds a SPIR-V module on the first OpenCL device, and runs a kernel as one work-group. Buffers and
//! images are written back to their files. Local memory is as large as its file. Any further argument is
//! local memory too.

use std::ptr::null;
use std::time::Duration;
use std::{process, thread};

use anyhow::{Context as _, Result, anyhow, bail};
use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use opencl3::device::{CL_DEVICE_TYPE_ALL, Device, get_all_devices};
use opencl3::kernel::{Kernel, set_kernel_arg};
use opencl3::memory::{Buffer, CL_FLOAT, CL_MEM_COPY_HOST_PTR, CL_MEM_OBJECT_IMAGE2D, CL_RGBA, ClMem, Image};
use opencl3::memory::{CL_ADDRESS_REPEAT, CL_FILTER_LINEAR, Sampler};
use opencl3::program::Program;
use opencl3::types::{CL_BLOCKING, cl_image_desc, cl_image_format};
use throughline_oracles::driver::{IMAGE_SIDE, LOCAL_BYTES};

use throughline_oracles::vulkan::reflection_of;

/// The names of a sampler's properties.
const CL_SAMPLER_NORMALIZED_COORDS: u32 = 0x1152;
const CL_SAMPLER_ADDRESSING_MODE: u32 = 0x1153;
const CL_SAMPLER_FILTER_MODE: u32 = 0x1154;

/// The driver never stops a kernel, so a miscompiled loop would hang the whole test run.
const PATIENCE: Duration = Duration::from_secs(300);

enum Memory {
    Buffer(Buffer<u8>),
    Image(Image),
    Sampler(Sampler),
}

fn image(context: &Context, texels: &mut [u8]) -> Result<Image> {
    anyhow::ensure!(texels.len() == IMAGE_SIDE * IMAGE_SIDE * 16, "an image has the wrong size");
    let format = cl_image_format { image_channel_order: CL_RGBA, image_channel_data_type: CL_FLOAT };
    // SAFETY: all zeros is a valid description, and `texels` has the size that it is given here.
    unsafe {
        let shape = cl_image_desc {
            image_type: CL_MEM_OBJECT_IMAGE2D,
            image_width: IMAGE_SIDE,
            image_height: IMAGE_SIDE,
            ..std::mem::zeroed()
        };
        Ok(Image::create(context, CL_MEM_COPY_HOST_PTR, &format, &shape, texels.as_mut_ptr().cast())?)
    }
}

fn sampler(context: &Context) -> Result<Sampler> {
    let state = [
        CL_SAMPLER_NORMALIZED_COORDS,
        1,
        CL_SAMPLER_ADDRESSING_MODE,
        CL_ADDRESS_REPEAT,
        CL_SAMPLER_FILTER_MODE,
        CL_FILTER_LINEAR,
        0,
    ];
    Ok(Sampler::create_with_properties(context, state.map(u64::from).as_ptr())?)
}

/// Sets one argument. Returns its memory, if it has any to read back.
fn bind(context: &Context, kernel: &Kernel, position: u32, kind: &str, bytes: &mut [u8]) -> Result<Option<Memory>> {
    // SAFETY: each pointer is to as many bytes as the size beside it says, and the driver copies them.
    unsafe {
        let memory = match kind {
            "buffer" => {
                Memory::Buffer(Buffer::create(context, CL_MEM_COPY_HOST_PTR, bytes.len(), bytes.as_mut_ptr().cast())?)
            }
            "image" => Memory::Image(image(context, bytes)?),
            "sampler" => Memory::Sampler(sampler(context)?),
            _ => {
                let value = if kind == "local" { null() } else { bytes.as_ptr().cast() };
                set_kernel_arg(kernel.get(), position, bytes.len(), value)
                    .map_err(|code| anyhow!("argument {position}: error {code}"))?;
                return Ok(None);
            }
        };
        match &memory {
            Memory::Buffer(buffer) => kernel.set_arg(position, &buffer.get())?,
            Memory::Image(image) => kernel.set_arg(position, &image.get())?,
            Memory::Sampler(sampler) => kernel.set_arg(position, &sampler.get())?,
        }
        Ok(Some(memory))
    }
}

fn main() -> Result<()> {
    thread::spawn(|| {
        thread::sleep(PATIENCE);
        eprintln!("the kernel has not ended after {PATIENCE:?}");
        process::abort();
    });
    let words: Vec<String> = std::env::args().skip(1).collect();
    let [module, options, name, items, arguments @ ..] = &words[..] else { bail!("too few arguments") };
    let device = *get_all_devices(CL_DEVICE_TYPE_ALL)?.first().context("there is no OpenCL device")?;
    let context = Context::from_device(&Device::new(device))?;
    let mut program = Program::create_from_il(&context, &std::fs::read(module)?)?;
    if let Err(error) = program.build(&[device], options) {
        bail!("{error}: {}", program.get_build_log(device)?);
    }
    let kernel = Kernel::create(&program, name)?;
    let queue = CommandQueue::create_default_with_properties(&context, 0, 0)?;

    let mut bound = Vec::new();
    for (pair, position) in arguments.chunks_exact(2).zip(0..) {
        let mut bytes = std::fs::read(&pair[1])?;
        bound.extend(bind(&context, &kernel, position, &pair[0], &mut bytes)?.map(|memory| (memory, bytes, &pair[1])));
    }
    let reflection: serde_json::Value = std::fs::read(reflection_of(module.as_ref()))
        .map_or(Ok(Default::default()), |json| serde_json::from_slice(&json))?;
    let entry = reflection["entry_points"].as_array().and_then(|all| all.iter().find(|it| it["name"] == **name));
    for position in arguments.len() as u32 / 2..kernel.num_args()? {
        match entry.and_then(|entry| entry["arguments"][position as usize]["size_of"].as_u64()) {
            Some(subject) => {
                let file = arguments.get(2 * subject as usize + 1);
                let size = file.map_or(Ok(LOCAL_BYTES as u64), |file| std::fs::metadata(file).map(|it| it.len()))?;
                bind(&context, &kernel, position, "value", &mut size.to_le_bytes())?
            }
            None => bind(&context, &kernel, position, "local", &mut [0; LOCAL_BYTES])?,
        };
    }
    let items: usize = items.parse()?;
    // SAFETY: every argument is set, and each read goes to the bytes that its memory was made from.
    unsafe {
        queue.enqueue_nd_range_kernel(kernel.get(), 1, null(), &items, &items, &[])?;
        for (memory, mut bytes, file) in bound {
            let origin = [0; 3];
            let region = [IMAGE_SIDE, IMAGE_SIDE, 1];
            match &memory {
                Memory::Sampler(_) => continue,
                Memory::Buffer(buffer) => queue.enqueue_read_buffer(buffer, CL_BLOCKING, 0, &mut bytes, &[])?,
                Memory::Image(image) => queue.enqueue_read_image(
                    image,
                    CL_BLOCKING,
                    origin.as_ptr(),
                    region.as_ptr(),
                    0,
                    0,
                    bytes.as_mut_ptr().cast(),
                    &[],
                )?,
            };
            std::fs::write(file, bytes)?;
        }
    }
    Ok(queue.finish()?)
}
