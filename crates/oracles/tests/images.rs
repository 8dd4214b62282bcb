//! OpenCL's images on Vulkan and DXIL, beside what the specification says that they give.

use std::path::Path;

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use throughline_oracles::binary::{to_bytes, to_words};
use throughline_oracles::driver::{Argument, Format};
use throughline_oracles::kernel::Kernel;
use throughline_oracles::targets::Target;
use throughline_oracles::{dxil, vulkan};

const SHADERS: [Target; 2] = [Target::Vulkan, Target::Dxil];
const ITEMS: usize = 64;
/// With this width, a whole number that is divided and multiplied again may come out lower.
const SIZE: [usize; 3] = [41, 3, 2];

const NORMALIZED: u32 = 1;
const EDGE: u32 = 2;
const BORDER: u32 = 4;
const REPEAT: u32 = 6;
const MIRROR: u32 = 8;
const NEAREST: u32 = 0x10;
const LINEAR: u32 = 0x20;

fn floats(values: impl IntoIterator<Item = f32>) -> Vec<u8> {
    values.into_iter().flat_map(f32::to_le_bytes).collect()
}

fn words(argument: &Argument) -> Vec<u32> {
    let (Argument::Buffer(bytes) | Argument::Texels(.., bytes)) = argument else { panic!("it has no words") };
    to_words(bytes)
}

/// The texels along one axis that a read mixes, with their weights. `None` is the border.
fn taps(state: u32, at: f32, side: usize) -> Vec<(Option<usize>, f32)> {
    let side = side as i32;
    let at = if state & NORMALIZED != 0 { at * side as f32 } else { at };
    let address = |texel: f32| match (state & 0xE, texel as i32) {
        (BORDER, texel) => (0..side).contains(&texel).then_some(texel),
        (REPEAT, texel) => Some(texel.rem_euclid(side)),
        (MIRROR, texel) => Some(texel.rem_euclid(2 * side).min(2 * side - 1 - texel.rem_euclid(2 * side))),
        (_, texel) => Some(texel.clamp(0, side - 1)),
    };
    let first = (at - 0.5).floor();
    let taps = match state & LINEAR {
        0 => vec![(at.floor(), 1.0)],
        _ => vec![(first, first + 1.5 - at), (first + 1.0, at - 0.5 - first)],
    };
    taps.into_iter().map(|(texel, weight)| (address(texel).map(|texel| texel as usize), weight)).collect()
}

/// Each texel holds its number, from 1. `axes` are addressed, and any further coordinate is a layer.
fn expected(state: u32, at: [f32; 3], axes: usize, is_array: bool) -> f32 {
    let along = |axis: usize| match axis {
        _ if axis < axes => taps(state, at[axis], SIZE[axis]),
        _ if is_array => vec![(Some((at[axis].round_ties_even() as usize).min(SIZE[axis] - 1)), 1.0)],
        _ => vec![(Some(0), 1.0)],
    };
    let mut sum = 0.0;
    for (x, in_x) in along(0) {
        for (y, in_y) in along(1) {
            for (z, in_z) in along(2) {
                let texel = x.zip(y).zip(z).map_or(0, |((x, y), z)| 1 + x + SIZE[0] * (y + SIZE[1] * z));
                sum += texel as f32 * in_x * in_y * in_z;
            }
        }
    }
    sum
}

/// Reads a 2D image, an array, a volume and a volume of integers through each sampler. The last two samplers are
/// chosen at run time.
fn read_through_every_sampler(as_arguments: bool) -> Result<()> {
    let modes = [EDGE, BORDER, NORMALIZED | EDGE, NORMALIZED | BORDER, NORMALIZED | REPEAT, NORMALIZED | MIRROR];
    let states: Vec<u32> = [NEAREST, LINEAR].iter().flat_map(|filter| modes.map(|mode| mode | filter)).collect();
    let declare = |(number, state): (usize, &u32)| match as_arguments {
        true => [format!(", sampler_t s{number}"), String::new()],
        false => [String::new(), format!("const sampler_t s{number} = {state};")],
    };
    let (parameters, constants): (String, String) = states.iter().enumerate().map(declare).map(Into::into).unzip();
    let reads: String =
        (0..states.len()).map(|number| format!("READ({number}, s{number}, {});", states[number])).collect();
    let source = format!(
        "#define READ(n, sampler, state) {{ \\
           float4 at = places[id + {ITEMS} * (state & 1)]; \\
           out[n * {ITEMS} + id] = (float4)(read_imagef(flat, sampler, at.xy).x, read_imagef(layers, sampler, at).x, \\
             read_imagef(volume, sampler, at).x, state & {LINEAR} ? 0 : read_imageui(numbers, sampler, at).x); }}
         kernel void test(global float4 *out, global float4 *places, read_only image2d_t flat,
                          read_only image2d_array_t layers, read_only image3d_t volume, read_only image3d_t numbers
                          {parameters}) {{
           {constants}
           uint id = get_local_id(0);
           {reads}
           if (id & 1) READ(12, s0, 0) else READ(12, s1, 0)
         }}"
    );
    // Whole numbers lie on the edges of texels. The normalised ones stay clear of those.
    let place = |id: usize, is_normalized: bool| match id as f32 {
        id if is_normalized => [(id * 3.0 - 70.3) / 41.0, (id % 11.0 - 3.6) / 3.0, (id % 7.0 - 1.7) / 2.0],
        id => [id - 9.0, id % 5.0 - 0.75, id % 4.0 - 1.0],
    };
    let places = [false, true].into_iter().flat_map(|is_normalized| (0..ITEMS).map(move |id| place(id, is_normalized)));
    let image = |depth: usize, format: Format| {
        let numbers = (1..=SIZE[0] * SIZE[1] * depth).flat_map(|number| [number as u32; 4]);
        let bits =
            numbers.map(|number| if format == Format::R32G32B32A32_UINT { number } else { (number as f32).to_bits() });
        Argument::Texels(format, [SIZE[0], SIZE[1], depth].map(|side| side as u32), to_bytes(&bits.collect::<Vec<_>>()))
    };
    let mut arguments = vec![
        Argument::Buffer(vec![0; 16 * ITEMS * (states.len() + 1)]),
        Argument::Buffer(floats(places.flat_map(|[x, y, z]| [x, y, z, 0.0]))),
        image(1, Format::R32G32B32A32_SFLOAT),
        image(2, Format::R32G32B32A32_SFLOAT),
        image(2, Format::R32G32B32A32_SFLOAT),
        image(2, Format::R32G32B32A32_UINT),
    ];
    arguments.extend(states.iter().filter(|_| as_arguments).map(|&state| Argument::SamplerWith(state)));
    let kernel = Kernel::new(&source, "-O2")?;
    for target in SHADERS {
        let mut arguments = arguments.clone();
        kernel.launch(target, ITEMS as u32, &mut arguments)?;
        for (position, got) in words(&arguments[0]).chunks(4).enumerate() {
            let id = position % ITEMS;
            let state = states.get(position / ITEMS).copied().unwrap_or(states[1 - id % 2]);
            let at = place(id, state & NORMALIZED != 0);
            let volume = expected(state, at, 3, false);
            let wanted = [
                expected(state, at, 2, false),
                expected(state, at, 2, true),
                volume,
                if state & LINEAR == 0 { volume } else { 0.0 },
            ];
            let got: Vec<f32> = got.iter().copied().map(f32::from_bits).collect();
            let agrees = got.iter().zip(wanted).all(|(got, wanted)| (got - wanted).abs() < 0.01);
            ensure!(agrees, "{target:?} reads {got:?} and not {wanted:?} at {at:?}, through the sampler {state:#x}");
        }
    }
    Ok(())
}

#[test]
fn constant_samplers_address_and_filter_every_kind_of_image() -> Result<()> {
    read_through_every_sampler(false)
}

#[test]
fn sampler_arguments_address_and_filter_every_kind_of_image() -> Result<()> {
    read_through_every_sampler(true)
}

#[test]
fn every_kind_of_image_is_measured_read_and_written() -> Result<()> {
    let source = "
        #pragma OPENCL EXTENSION cl_khr_mipmap_image : enable
        constant sampler_t edge = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
        constant sampler_t scaled = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
        kernel void test(global int *out, read_only image1d_t row, read_only image1d_array_t rows,
                         read_only image1d_buffer_t texels, read_only image2d_depth_t depths, read_only image2d_t levels,
                         read_only image2d_t counts, read_write image2d_array_t both, write_only image3d_t volume) {
          *out++ = read_imagei(row, edge, 9).x;
          *out++ = read_imagef(rows, edge, (int2)(1, 5)).x;
          *out++ = read_imageui(texels, 2).x + 100 * get_image_width(texels);
          *out++ = 4 * read_imagef(depths, edge, (float2)(1.0f, 0.5f));
          *out++ = read_imagef(levels, scaled, (float2)(0.8f, 0.8f), 1.0f).x + 100 * get_image_num_mip_levels(levels);
          *out++ = read_imagef(levels, scaled, (float2)(0.8f, 0.8f), (float2)(0.1f, 0), (float2)(0, 0.1f)).x;
          *out++ = read_imageui(counts, scaled, (float2)(0.8f, 0.8f), 7.0f).x;
          *out++ = 10 * get_image_array_size(rows) + get_image_array_size(both);
          vstore4(get_image_dim(volume), 0, out);
          out += 4;
          *out++ = get_image_channel_order(depths);
          *out++ = get_image_channel_data_type(row);
          *out = *out ? get_image_channel_order(row) : get_image_channel_order(both);
          write_imagef(both, (int4)(0, 0, 1, 0), 2 * read_imagef(both, (int4)(0, 0, 0, 0)).wzyx);
          write_imageui(volume, (int4)(1, 0, 2, 0), 77);
        }";
    let count = |length: u32| to_bytes(&(1..=length).collect::<Vec<_>>());
    let count_floats = |length: u32| floats((1..=length).map(|number| number as f32));
    let arguments = [
        Argument::Buffer(vec![0; 60]),
        Argument::Texels(Format::R32_SINT, [3, 1, 1], count(3)),
        Argument::Texels(Format::R32_SFLOAT, [2, 3, 1], count_floats(6)),
        Argument::Texels(Format::R32_UINT, [5, 1, 1], count(5)),
        Argument::Texels(Format::D32_SFLOAT, [2, 1, 1], floats([0.25, 0.75])),
        Argument::Texels(Format::R32_SFLOAT, [2, 2, 1], count_floats(5)),
        Argument::Texels(Format::R32_UINT, [2, 2, 1], count(5)),
        Argument::Texels(Format::R32G32B32A32_SFLOAT, [1, 1, 2], count_floats(8)),
        Argument::Texels(Format::R32_UINT, [2, 1, 3], count(6)),
    ];
    for (target, level) in [(Target::Vulkan, "-O0"), (Target::Dxil, "-O0"), (Target::Dxil, "-O2")] {
        let mut arguments = arguments.clone();
        Kernel::new(source, &format!("-cl-std=CL2.0 {level}"))?.launch(target, 1, &mut arguments)?;
        assert_eq!(
            words(&arguments[0]),
            [3, 6, 503, 3, 205, 4, 5, 32, 2, 1, 3, 0, 0x10BD, 0x10D9, 0x10B5],
            "{target:?}"
        );
        assert_eq!(words(&arguments[7]), to_words(&floats([1.0, 2.0, 3.0, 4.0, 8.0, 6.0, 4.0, 2.0])), "{target:?}");
        assert_eq!(words(&arguments[8]), [1, 2, 3, 4, 5, 77], "{target:?}");
    }
    Ok(())
}

#[test]
fn the_host_tells_the_format_and_checks_the_size() -> Result<()> {
    let source = "
        kernel void test(global int *out, read_only image2d_t picture) {
          out[0] = get_image_channel_order(picture) == CLK_BGRA && get_image_channel_data_type(picture) == CLK_UNORM_INT8;
          out[1] = 255 * read_imagef(picture, (int2)0).x + 0.5f;
        }";
    let kernel = Kernel::new(source, "-O2")?;
    let of_width = |width: u32| {
        [Argument::Buffer(vec![0; 8]), Argument::Texels(Format::B8G8R8A8_UNORM, [width, 1, 1], vec![10, 20, 30, 40])]
    };
    let mut arguments = of_width(1);
    kernel.launch(Target::Vulkan, 1, &mut arguments)?;
    assert_eq!(words(&arguments[0]), [1, 30]);
    let error = kernel.launch(Target::Vulkan, 1, &mut of_width(2)).unwrap_err();
    assert!(error.to_string().contains("too few bytes"), "{error}");
    Ok(())
}

#[test]
fn images_share_a_kernel_with_all_else_that_is_hidden() -> Result<()> {
    let source = r#"
        global int launches = 40;
        constant sampler_t smooth = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;
        kernel void test(global int *out, read_only image3d_t volume, sampler_t given, local int *shared, int step,
                         write_only image2d_t canvas) {
          shared[step] = read_imagef(volume, given, (float4)(1, 0, 0, 0)).x;
          barrier(CLK_LOCAL_MEM_FENCE);
          launches += step;
          out[0] = shared[get_num_groups(0) + 1] + 100 * launches;
          out[1] = read_imagef(volume, smooth, (float4)(1, 0.5f, 0.5f, 0)).x + 0.5f;
          write_imageui(canvas, (int2)0, get_image_channel_order(volume));
          printf("%#x\n", get_image_channel_data_type(canvas));
        }"#;
    let kernel = Kernel::new(source, "-cl-std=CL2.0 -O2")?;
    let for_dxil = kernel.compile(Target::Dxil, &["--workgroup-size", "1,1,1", "--local-bytes", "16"])?;
    let run = |module: &Path, entry: &str, group_count: Option<Argument>| {
        let mut arguments = vec![
            Argument::Buffer(vec![0; 8]),
            Argument::Texels(Format::R32_SFLOAT, [2, 1, 1], floats([10.0, 20.0])),
            Argument::SamplerWith(EDGE | NEAREST),
            Argument::Local(16),
            Argument::Value(to_bytes(&[2])),
            Argument::Texels(Format::R32_UINT, [1, 1, 1], vec![0; 4]),
        ];
        arguments.extend(group_count);
        assert_eq!(vulkan::launch(module, entry, 1, &mut arguments)?, "0x10dc\n");
        assert_eq!([words(&arguments[0]), words(&arguments[5])], [vec![4220, 15], vec![0x10B0]]);
        anyhow::Ok(())
    };
    run(&dxil::for_vulkan(&for_dxil)?, "main", Some(Argument::Value(to_bytes(&[1, 1, 1]))))?;
    run(&kernel.compile(Target::Vulkan, &[])?, "test", None)?;
    run(&kernel.compile(Target::Vulkan, &["--buffer-addresses"])?, "test", None)
}

#[test]
fn dxil_numbers_each_class_of_register_apart() -> Result<()> {
    let source = "
        #pragma OPENCL EXTENSION cl_khr_gl_msaa_sharing : enable
        constant sampler_t smooth = CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR;
        kernel void test(read_only image2d_t any, global float4 *out, sampler_t given, write_only image2d_t canvas,
                         read_only image2d_array_msaa_t samples) {
          float2 at = out[0].xy;
          out[0] = get_image_channel_data_type(any) == CLK_FLOAT ? read_imagef(any, given, at) + read_imagef(any, smooth, at)
                                                                 : convert_float4(read_imagei(any, (int2)0));
          write_imagef(canvas, (int2)0, read_imagef(samples, (int4)1, get_image_num_samples(samples) - get_image_width(samples)));
        }";
    let kernel = Kernel::new(source, "-O2")?;
    kernel.compile(Target::Vulkan, &[])?;
    let entry = kernel.reflect(Target::Dxil, &["--workgroup-size", "1,1,1"])?["entry_points"][0].take();
    let column = |list: &str, field: &str| -> Value {
        entry[list].as_array().into_iter().flatten().map(|item| item[field].clone()).collect()
    };
    assert_eq!(column("resources", "class"), json!(["t", "u", "s", "u", "t", "b", "s", "t"]));
    assert_eq!(column("resources", "register"), json!([0, 0, 0, 1, 1, 0, 1, 2]));
    assert_eq!(
        entry["resources"][6]["state"],
        json!({ "normalized": true, "addressing": "clamp_to_border", "filter": "linear" })
    );
    assert_eq!([&entry["resources"][4]["multisampled"], &entry["resources"][7]["view_of"]], [&json!(true), &json!(0)]);
    assert_eq!([&entry["arguments"][5]["channel_data_type_of"], &entry["arguments"][6]["state_of"]], [0, 2]);
    Ok(())
}
