//! Builds and runs a module on OpenCL.

use std::ffi::{c_int, c_void};
use std::io::{Read, Seek, Write};
use std::ptr::{null, null_mut};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use filedescriptor::{FileDescriptor, StdioDescriptor};
use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use opencl3::device::{CL_DEVICE_TYPE_ALL, CL_DEVICE_TYPE_CPU, Device};
use opencl3::error_codes::ClError;
use opencl3::kernel::{Kernel, set_kernel_arg};
use opencl3::memory::{self, Buffer, CL_MEM_COPY_HOST_PTR, ClMem, Image, Sampler};
use opencl3::program::Program;
use opencl3::types::{CL_BLOCKING, cl_image_desc, cl_image_format};

use crate::device::Handle;
use crate::reflection::{Argument, ArgumentKind, SamplerState};
use crate::{Api, Data, Error, Format, Launch, Outcome, Result, formats};

/// The names of a sampler's properties.
const CL_SAMPLER_NORMALIZED_COORDS: u32 = 0x1152;
const CL_SAMPLER_ADDRESSING_MODE: u32 = 0x1153;
const CL_SAMPLER_FILTER_MODE: u32 = 0x1154;

impl From<ClError> for Error {
    fn from(error: ClError) -> Self {
        Self::Driver(format!("OpenCL gives {error}"))
    }
}

pub(crate) fn devices() -> Result<Vec<crate::Device>> {
    let platforms = opencl3::platform::get_platforms().map_err(|_| Api::OpenCl.no_device("no driver is installed"))?;
    let all = platforms.iter().flat_map(|platform| platform.get_devices(CL_DEVICE_TYPE_ALL)).flatten().map(Device::new);
    let describe = |device: Device| {
        let is_cpu = device.dev_type()? & CL_DEVICE_TYPE_CPU != 0;
        Ok(crate::Device { name: device.name()?.trim().to_owned(), is_cpu, handle: Handle::OpenCl(device) })
    };
    let able = all.filter(|device| device.il_version().is_ok_and(|languages| languages.contains("SPIR-V")));
    let found: Vec<_> = able.map(describe).collect::<Result<_>>()?;
    if found.is_empty() { Err(Api::OpenCl.no_device("no driver takes SPIR-V")) } else { Ok(found) }
}

pub(crate) fn build(device: &Device, module: &[u8], launch: &Launch) -> Result<(Context, Kernel)> {
    if !launch.constants.is_empty() {
        return Err(Error::Invalid("this library sets specialisation constants only on Vulkan".to_owned()));
    }
    let context = Context::from_device(device)?;
    let mut program = Program::create_from_il(&context, module)?;
    // Without a version, Intel's driver links only the builtins of OpenCL 1.2.
    // A device of OpenCL 3 need not have the language of 2.0.
    let language = if device.version()?.starts_with("OpenCL 2.") { "2.0" } else { "3.0" };
    if let Err(error) = program.build(&[device.id()], &format!("-cl-std=CL{language} {}", launch.build_options)) {
        let log = program.get_build_log(device.id())?;
        return Err(Error::Driver(format!("the driver cannot build the module ({error}):\n{}", log.trim_end())));
    }
    Ok((context, Kernel::create(&program, &launch.entry.name)?))
}

enum Object {
    Buffer(Buffer<u8>),
    /// With its size, as a region.
    Image(Image, [usize; 3]),
    Sampler(Sampler),
}

fn image(context: &Context, wanted: &Argument, format: Format, size: [u32; 3], bytes: &mut [u8]) -> Result<Object> {
    let texel = formats::texel(format)?;
    texel.check_size(size, bytes)?;
    let [width, height, depth] = size.map(|side| side as usize);
    let (image_type, image_array_size, unused) = match (wanted.dimension.as_str(), wanted.array) {
        ("1d", false) => (memory::CL_MEM_OBJECT_IMAGE1D, 0, height * depth),
        ("1d", true) => (memory::CL_MEM_OBJECT_IMAGE1D_ARRAY, height, depth),
        ("2d", false) => (memory::CL_MEM_OBJECT_IMAGE2D, 0, depth),
        ("2d", true) => (memory::CL_MEM_OBJECT_IMAGE2D_ARRAY, depth, 1),
        ("3d", _) => (memory::CL_MEM_OBJECT_IMAGE3D, 0, 1),
        (other, _) => return Err(Error::Invalid(format!("this library has no {other} images on OpenCL"))),
    };
    if unused != 1 {
        return Err(Error::Invalid(format!("a {} image is given too many dimensions", wanted.dimension)));
    }
    let format =
        cl_image_format { image_channel_order: texel.channel_order, image_channel_data_type: texel.channel_type };
    // SAFETY: all zeros is a valid description, and `bytes` has room for the size that it is given here.
    let image = unsafe {
        let shape = cl_image_desc {
            image_type,
            image_width: width,
            image_height: height,
            image_depth: depth,
            image_array_size,
            ..std::mem::zeroed()
        };
        Image::create(context, CL_MEM_COPY_HOST_PTR, &format, &shape, bytes.as_mut_ptr().cast())?
    };
    Ok(Object::Image(image, [width, height, depth]))
}

fn sampler(context: &Context, state: SamplerState) -> Result<Object> {
    let properties = [
        CL_SAMPLER_NORMALIZED_COORDS,
        state.normalized.into(),
        CL_SAMPLER_ADDRESSING_MODE,
        memory::CL_ADDRESS_NONE + state.addressing as u32,
        CL_SAMPLER_FILTER_MODE,
        memory::CL_FILTER_NEAREST + state.filter as u32,
        0,
    ];
    Ok(Object::Sampler(Sampler::create_with_properties(context, properties.map(u64::from).as_ptr())?))
}

/// Sets one argument, and gives the object that it needs.
fn bind(context: &Context, kernel: &Kernel, launch: &mut Launch, position: usize) -> Result<Option<Object>> {
    // SAFETY: `value` is null, or points to `size` bytes, which the driver copies.
    let set = |size: usize, value: *const u8| unsafe {
        let outcome = set_kernel_arg(kernel.get(), position as u32, size, value.cast());
        outcome.map(|()| None).map_err(|code| Error::Driver(format!("argument {position} gives {}", ClError(code))))
    };
    let wanted = &launch.entry.arguments[position];
    if wanted.kind == ArgumentKind::Value {
        let bytes = launch.value(position)?;
        return set(bytes.len(), bytes.as_ptr());
    }
    let object = match launch.arguments[position].as_mut().expect("the launch is complete") {
        Data::Local(bytes) => return set(*bytes as usize, null()),
        // SAFETY: the driver copies as many bytes as there are.
        Data::Bytes(bytes) => Object::Buffer(unsafe {
            Buffer::create(context, CL_MEM_COPY_HOST_PTR, bytes.len(), bytes.as_mut_ptr().cast())?
        }),
        Data::Texels { format, size, bytes } => image(context, wanted, *format, *size, bytes)?,
        Data::Sampler(state) => sampler(context, *state)?,
    };
    let handle = match &object {
        Object::Buffer(buffer) => buffer.get(),
        Object::Image(image, _) => image.get(),
        Object::Sampler(sampler) => sampler.get(),
    };
    set(size_of_val(&handle), (&raw const handle).cast())?;
    Ok(Some(object))
}

/// Runs `step`, and gives what the process has printed meanwhile.
fn capture<T>(step: impl FnOnce() -> T) -> std::result::Result<(T, String), Box<dyn std::error::Error>> {
    unsafe extern "C" {
        fn fflush(stream: *mut c_void) -> c_int;
    }
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let _turn = ONE_AT_A_TIME.lock().unwrap_or_else(PoisonError::into_inner);
    // SAFETY: null stands for all of C's streams.
    let flush = || unsafe { fflush(null_mut()) };
    let mut file = tempfile::tempfile()?;
    std::io::stdout().flush()?;
    flush();
    let usual = FileDescriptor::redirect_stdio(&file, StdioDescriptor::Stdout)?;
    let result = step();
    flush();
    FileDescriptor::redirect_stdio(&usual, StdioDescriptor::Stdout)?;
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok((result, String::from_utf8_lossy(&bytes).into_owned()))
}

pub(crate) fn run(device: &Device, module: &[u8], launch: &mut Launch) -> Result<Outcome> {
    let most = device.max_work_group_size()?;
    if launch.items_in_group() > most as u128 {
        return Err(Error::Lacking(format!("the device has groups of at most {most} work-items")));
    }
    if launch.shared_bytes() > device.local_mem_size()? {
        return Err(Error::Lacking(format!(
            "the device has less than {} bytes of local memory",
            launch.shared_bytes()
        )));
    }
    let (context, kernel) = build(device, module, launch)?;
    let queue = CommandQueue::create_default_with_properties(&context, 0, 0)?;
    let objects: Vec<_> =
        (0..launch.arguments.len()).map(|position| bind(&context, &kernel, launch, position)).collect::<Result<_>>()?;

    let local = launch.workgroup_size.map(|size| size as usize);
    let global: [usize; 3] = std::array::from_fn(|axis| local[axis] * launch.groups[axis] as usize);
    let axes = global.iter().rposition(|&size| size > 1).map_or(1, |last| last as u32 + 1);
    let timed = |fastest: Duration, _| -> Result<Duration> {
        let start = Instant::now();
        // SAFETY: every argument is set, and both sizes have three axes.
        unsafe { queue.enqueue_nd_range_kernel(kernel.get(), axes, null(), global.as_ptr(), local.as_ptr(), &[])? };
        queue.finish()?;
        Ok(fastest.min(start.elapsed()))
    };
    let (time, printed) = capture(|| (0..launch.repeats).try_fold(Duration::MAX, timed))
        .map_err(|error| Error::Driver(format!("cannot collect what the kernel prints: {error}")))?;
    let time = time?;

    for (object, data) in objects.iter().zip(&mut launch.arguments) {
        let Some((object, bytes)) = object.as_ref().zip(data.as_mut().and_then(Data::bytes_mut)) else { continue };
        // SAFETY: each read goes to the bytes that its object was made from.
        unsafe {
            match object {
                Object::Buffer(buffer) => queue.enqueue_read_buffer(buffer, CL_BLOCKING, 0, bytes, &[])?,
                Object::Image(image, region) => {
                    let texels = bytes.as_mut_ptr().cast();
                    queue.enqueue_read_image(image, CL_BLOCKING, [0; 3].as_ptr(), region.as_ptr(), 0, 0, texels, &[])?
                }
                Object::Sampler(_) => continue,
            };
        }
    }
    Ok(Outcome { printed, lost: 0, time })
}
