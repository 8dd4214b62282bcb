//! `run-vulkan MODULE REFLECTION ENTRY ITEMS [buffer|image|value|local|sampler|log|own-log FILE]...`
//!
//! An image may be `image:FORMAT:WIDTH:HEIGHT:DEPTH`, and a sampler `sampler:FLAGS`. After them may come `pointee:HOLDER:OFFSET`.
//!
//! Runs an entry point as one work-group, and writes buffers and images back to their files. If there is no
//! ENTRY, it runs `main`. That has no arguments, so they go to bindings 0, 1, … of set 0. Every other
//! resource holds the words of `in`, plus 1000 for each member of an array after the first. Each
//! specialisation constant is set to its own id. A `local` argument that is not given gets 1,024 bytes.
//! It prints what the kernel has printed.

use anyhow::{Result, bail};
use throughline_oracles::binary::to_bytes;
use throughline_oracles::driver::{IMAGE_SIDE, IMAGE_SIZE, SAMPLER, data_of, set_local_memory};
use throughline_oracles::targets::input;
use throughline_oracles::vulkan::LOG_BINDING;
use throughline_run::reflection::{ArgumentKind, Kind, Resource};
use throughline_run::{Api, Data, Device, Format, Launch};

/// The length of an array of resources that has no bound.
const UNBOUNDED: u32 = 4;

fn standard_data(resource: &Resource, member: u32) -> Data {
    let words = input().into_iter().map(|word| word + 1000 * member);
    let is_float = resource.texel.as_deref() == Some("float");
    let bytes = to_bytes(&words.map(|word| if is_float { (word as f32).to_bits() } else { word }).collect::<Vec<_>>());
    let formats = match resource.texel.as_deref() {
        Some("int") => [Format::R32_SINT, Format::R32G32_SINT, Format::R32G32B32A32_SINT],
        Some("uint") => [Format::R32_UINT, Format::R32G32_UINT, Format::R32G32B32A32_UINT],
        _ => [Format::R32_SFLOAT, Format::R32G32_SFLOAT, Format::R32G32B32A32_SFLOAT],
    };
    let is_solid = resource.dimension == "3d" || (resource.dimension == "2d" && resource.array);
    let size = if is_solid {
        [4, 2, 2]
    } else if resource.dimension == "1d" && !resource.array {
        [16, 1, 1]
    } else {
        IMAGE_SIZE
    };
    match resource.kind {
        Kind::SampledImage if resource.depth => {
            // The words of `in`, in hundredths.
            let depths = input().into_iter().take(IMAGE_SIDE * IMAGE_SIDE).map(|word| (word as f32 / 100.0).to_bits());
            Data::Texels { format: Format::D32_SFLOAT, size: IMAGE_SIZE, bytes: to_bytes(&depths.collect::<Vec<_>>()) }
        }
        Kind::Sampler => Data::Sampler(resource.state.unwrap_or(SAMPLER)),
        Kind::PushConstants => Data::Bytes(bytes[..resource.size].to_vec()),
        Kind::StorageBuffer | Kind::UniformBuffer => Data::Bytes(bytes),
        _ => Data::Texels { format: formats[resource.channels.clamp(1, 3) - 1], size, bytes },
    }
}

fn buffer_at(launch: &mut Launch, binding: u32) -> Option<&mut Vec<Data>> {
    let is_wanted =
        |resource: &Resource| (resource.kind, resource.set, resource.binding) == (Kind::StorageBuffer, 0, binding);
    launch.resources().find_map(|(resource, data)| is_wanted(resource).then_some(data))
}

fn main() -> Result<()> {
    let words: Vec<String> = std::env::args().skip(1).collect();
    let [module, reflection, entry, items, arguments @ ..] = &words[..] else { bail!("too few arguments") };
    let reflection = std::fs::read_to_string(reflection)?;
    let mut launch = Launch::new(&reflection, entry).or_else(|_| Launch::new(&reflection, "main"))?;
    launch.set_size([1; 3], [items.parse()?, 1, 1]);
    let is_kernel = !launch.entry().arguments.is_empty();
    for (resource, data) in
        launch.resources().filter(|(it, data)| (!is_kernel && it.purpose.is_empty()) || data.is_empty())
    {
        let count = if resource.count == 0 { UNBOUNDED } else { resource.count };
        *data = (0..count).map(|member| standard_data(resource, member)).collect();
    }
    for constant in launch.entry().constants.clone() {
        launch.set_constant(constant.id, &u64::from(constant.id).to_le_bytes()[..constant.size]);
    }

    set_local_memory(&mut launch)?;

    for (position, pair) in arguments.chunks_exact(2).enumerate() {
        let data = data_of(&pair[0], &pair[1])?;
        let own_log = launch.resources().find(|(resource, _)| resource.purpose == "log");
        if let Some((_, held)) = own_log.filter(|_| pair[0] == "own-log") {
            *held = vec![data];
        } else if let ["pointee", holder, offset] = pair[0].split(':').collect::<Vec<_>>()[..] {
            launch.set_pointer(holder.parse()?, offset.parse()?, std::fs::read(&pair[1])?)?;
        } else if pair[0] == "log" {
            launch.add_buffer(0, LOG_BINDING, std::fs::read(&pair[1])?);
        } else if is_kernel {
            launch.set_argument(position, data)?;
        } else if let Some(held) = buffer_at(&mut launch, position as u32) {
            *held = vec![data];
        }
    }
    // An argument that a test leaves out has what its resource was given.
    for (position, argument) in launch.entry().arguments.clone().into_iter().enumerate().skip(arguments.len() / 2) {
        let is_bound = matches!(argument.kind, ArgumentKind::Buffer | ArgumentKind::Image | ArgumentKind::Sampler);
        match argument.resource {
            Some(resource) if is_bound => {
                launch.set_argument(position, standard_data(&launch.entry().resources[resource], 0))?
            }
            _ if argument.kind == ArgumentKind::Value && !argument.hidden => {
                launch.set_argument(position, Data::Bytes(vec![0; argument.size]))?
            }
            _ => {}
        }
    }
    print!("{}", Device::first(Api::Vulkan)?.run(&std::fs::read(module)?, &mut launch)?.printed);

    for (position, pair) in arguments.chunks_exact(2).enumerate() {
        let bytes = match pair[0].as_str() {
            "log" => buffer_at(&mut launch, LOG_BINDING).and_then(|held| held.first()?.bytes()),
            "own-log" => launch.resources().find(|held| held.0.purpose == "log").and_then(|held| held.1[0].bytes()),
            _ if is_kernel => launch.argument(position),
            _ => buffer_at(&mut launch, position as u32).and_then(|held| held.first()?.bytes()),
        };
        bytes.map_or(Ok(()), |bytes| std::fs::write(&pair[1], bytes))?;
    }
    Ok(())
}
