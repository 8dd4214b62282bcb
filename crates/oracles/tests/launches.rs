//! Kernels whose arguments go beyond `out` and `in` do on Vulkan what they do on OpenCL.

use std::process::Command;

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use throughline_oracles::binary::{to_bytes, to_words};
use throughline_oracles::driver::Argument;
use throughline_oracles::kernel::Kernel;
use throughline_oracles::targets::{Target, input};
use throughline_oracles::tools::{self, run};
use throughline_oracles::{opencl, vulkan};

const ITEMS: u32 = 16;

fn floats(values: impl IntoIterator<Item = f32>) -> Vec<u8> {
    values.into_iter().flat_map(f32::to_le_bytes).collect()
}

fn picture() -> Argument {
    Argument::Image(floats((0..64).map(|index| (index * index % 37) as f32)))
}

/// Runs `test` on both targets, at two levels. Its first argument gets floats, which must agree.
fn compare(source: &str, arguments: &[Argument], tolerance: f32) -> Result<()> {
    for level in ["-O0", "-O2"] {
        let kernel = Kernel::new(source, level)?;
        let mut wanted = arguments.to_vec();
        let mut got = arguments.to_vec();
        opencl::launch(&kernel.compile(Target::OpenCl, &[])?, "test", ITEMS, &mut wanted)?;
        vulkan::launch(&kernel.compile(Target::Vulkan, &[])?, "test", ITEMS, &mut got)?;
        ensure!(wanted[0] != arguments[0], "the kernel wrote nothing");
        let [wanted, got] = [&wanted[0], &got[0]].map(|result| match result {
            Argument::Buffer(bytes) | Argument::Image(bytes) => {
                to_words(bytes).into_iter().map(f32::from_bits).collect()
            }
            _ => Vec::new(),
        });
        let agree = wanted.iter().zip(&got).all(|(wanted, got)| (wanted - got).abs() <= tolerance);
        ensure!(agree, "at {level}, OpenCL gives {wanted:?}\nand Vulkan gives {got:?}");
    }
    Ok(())
}

fn blank() -> Vec<u8> {
    vec![0; 256]
}

#[test]
fn images_are_read_through_constant_samplers_and_written() -> Result<()> {
    let source = "
        constant sampler_t edge = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
        constant sampler_t border = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
        kernel void test(write_only image2d_t out, read_only image2d_t in) {
          int2 at = (int2)(get_global_id(0) % get_image_width(in), get_global_id(0) / get_image_dim(out).y);
          write_imagef(out, at, read_imagef(in, edge, at - 1) + 100 * read_imagef(in, border, at + 1) + 0.5f * read_imagef(in, at.yx));
        }";
    compare(source, &[Argument::Image(blank()), picture()], 0.0)
}

#[test]
fn a_sampler_argument_filters_and_repeats() -> Result<()> {
    let source = "
        kernel void test(global float4 *out, read_only image2d_t in, sampler_t sampler) {
          uint id = get_global_id(0);
          out[id] = read_imagef(in, sampler, (float2)(id * 0.125f - 0.5f, id * 0.0625f));
        }";
    compare(source, &[Argument::Buffer(blank()), picture(), Argument::Sampler], 0.01)
}

#[test]
fn an_image_is_chosen_at_run_time() -> Result<()> {
    let source = "
        constant sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;
        kernel void test(global float4 *out, read_only image2d_t first, read_only image2d_t second) {
          int id = get_global_id(0);
          if (id & 1) out[id] = read_imagef(first, nearest, (int2)(id / 4, 1));
          else out[id] = read_imagef(second, nearest, (int2)(id / 4, 1));
        }";
    compare(
        source,
        &[Argument::Buffer(blank()), picture(), Argument::Image(floats((0..64).map(|index| index as f32)))],
        0.0,
    )
}

const BY_VALUE: &str = "
    typedef struct { char tag; float weights[3]; short bias; } Filter;
    kernel void test(global float *out, char small, float3 corner, global int *unused, Filter filter, short two, long wide) {
      uint id = get_global_id(0);
      filter.weights[1] += id;
      out[id] = small + corner.z * filter.weights[id % 3] + filter.tag * filter.bias + two * (int)(wide >> 32);
    }";

#[test]
fn by_value_arguments_lie_at_their_alignment() -> Result<()> {
    let filter = [vec![5, 0, 0, 0], floats([0.5, 1.5, 2.5]), vec![0xFD, 0xFF, 0, 0]].concat();
    let arguments = [
        Argument::Buffer(blank()),
        Argument::Value(vec![0xF9]),
        Argument::Value(floats([1.0, 2.0, 3.0, 0.0])),
        Argument::Buffer(blank()),
        Argument::Value(filter),
        Argument::Value(vec![2, 1]),
        Argument::Value((9i64 << 32).to_le_bytes().to_vec()),
    ];
    compare(BY_VALUE, &arguments, 0.0)
}

#[test]
fn reflection_places_each_argument_on_each_target() -> Result<()> {
    let kernel = Kernel::new(BY_VALUE, "-O2")?;
    let column = |json: &Value, list: &str, field: &str| -> Value {
        json["entry_points"][0][list].as_array().into_iter().flatten().map(|item| item[field].clone()).collect()
    };
    let for_vulkan = kernel.reflect(Target::Vulkan, &[])?;
    let for_opencl = kernel.reflect(Target::OpenCl, &[])?;
    assert_eq!(column(&for_vulkan, "arguments", "offset"), json!([null, 0, 16, null, 32, 52, 56]));
    assert_eq!(column(&for_vulkan, "resources", "binding"), json!([0, 1, null]));
    assert_eq!(column(&for_vulkan, "resources", "size"), json!([null, null, 64]));
    assert_eq!(column(&for_opencl, "arguments", "size"), json!([null, 1, 16, null, 20, 2, 8]));
    assert_eq!(
        column(&for_opencl, "arguments", "name"),
        json!(["out", "small", "corner", "unused", "filter", "two", "wide"])
    );
    assert_eq!([&for_vulkan["version"], &for_opencl["version"]], [1, 1]);
    Ok(())
}

#[test]
fn past_128_bytes_values_move_to_a_uniform_buffer() -> Result<()> {
    let source = "
        kernel void test(global float *out, float16 first, float16 second, uchar last) {
          out[get_global_id(0)] = first.s1 * get_global_id(0) + second.sf + last;
        }";
    let values = [floats((0..16).map(|lane| lane as f32)), floats((0..16).map(|lane| 100.0 * lane as f32)), vec![200]];
    compare(source, &[&[Argument::Buffer(blank())], &values.map(Argument::Value)[..]].concat(), 0.0)?;
    let block = Kernel::new(source, "-O2")?.reflect(Target::Vulkan, &[])?["entry_points"][0]["resources"][1].clone();
    assert_eq!([&block["kind"], &block["binding"]], [&json!("uniform_buffer"), &json!(1)]);
    Ok(())
}

#[test]
fn local_arguments_have_the_size_that_the_host_gives() -> Result<()> {
    let source = "
        kernel void test(global float *out, local float4 *rows, local uchar *bytes) {
          uint id = get_local_id(0);
          rows[id] = (float4)(id, 1, 2, id * id);
          bytes[id] = 3 * id;
          barrier(CLK_LOCAL_MEM_FENCE);
          out[id] = rows[15 - id].w + ((local ushort *)bytes)[id / 2] * get_num_groups(0) + get_global_size(0);
        }";
    compare(source, &[Argument::Buffer(blank()), Argument::Local(256), Argument::Local(16)], 0.0)
}

#[test]
fn the_global_offset_is_a_hidden_argument() -> Result<()> {
    let source =
        "kernel void test(global uint *out) { out[get_local_id(0)] = get_global_id(0) + get_global_offset(2); }";
    let kernel = Kernel::new(source, "-O2")?;
    let mut arguments = [Argument::Buffer(vec![0; 8]), Argument::Value(to_bytes(&[10, 20, 300]))];
    vulkan::launch(&kernel.compile(Target::Vulkan, &["--global-offset"])?, "test", 2, &mut arguments)?;
    assert_eq!(arguments[0], Argument::Buffer(to_bytes(&[310, 311])));
    Ok(())
}

#[test]
fn volumes_and_arrays_are_read_at_whole_coordinates() -> Result<()> {
    let source = "
        constant sampler_t edge = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
        kernel void test(global uint *out, read_only image3d_t volume, read_only image2d_array_t layers) {
          out[0] = read_imagef(volume, edge, (int4)(2, 9, 1, 0)).y;
          out[1] = read_imageui(layers, edge, (int4)(3, 0, 1, 0)).z;
          out[2] = get_image_depth(volume) * 10 + get_image_array_size(layers);
        }";
    let kernel = Kernel::new(source, "-O0")?;
    let mut arguments = [Argument::Buffer(vec![0; 12])];
    vulkan::launch(&kernel.compile(Target::Vulkan, &[])?, "test", 1, &mut arguments)?;
    // The runner's images of three dimensions are 4 × 2 × 2.
    let channel = |[x, y, z]: [usize; 3], channel: usize| input()[4 * (x + 4 * y + 8 * z) + channel];
    assert_eq!(arguments[0], Argument::Buffer(to_bytes(&[channel([2, 1, 1], 1), channel([3, 0, 1], 2), 22])));
    Ok(())
}

#[test]
fn the_example_host_runs_the_example_kernel() -> Result<()> {
    let kernel = Kernel::new(&std::fs::read_to_string(tools::root().join("examples/tonemap.cl"))?, "-O2")?;
    let module = kernel.compile(Target::Vulkan, &[])?;
    let mut host = Command::new(tools::built("vulkan-host"));
    let printed = vulkan::with_driver(host.arg(&module).arg(vulkan::reflection_of(&module)), run)?;
    assert_eq!(printed, "all 256 pixels are right\n");

    let other = kernel.compile(Target::OpenCl, &[])?;
    let mut host = Command::new(tools::built("vulkan-host"));
    assert_eq!(run(opencl::with_driver(&mut host).arg(&other).arg(vulkan::reflection_of(&other)))?, printed);
    Ok(())
}
