//! `--reflect`: all that a host needs to launch each entry point, as JSON. `docs/reflection.md` is its manual.

use rustc_hash::FxHashMap;
use serde_json::{Map, Value, json};
use throughline_ir::{GlobalId, Module, Result};

use crate::Options;
use crate::shader::{self, Dimension, EntryPoint, Image, Interface, Passing, Platform, Resource, ResourceKind, Texel};

const VERSION: u32 = 1;

/// Describes the kernels of a module for OpenCL. Call it before they are lowered.
pub(crate) fn opencl(module: &Module) -> Result<String> {
    let is_kernel = |function| crate::passes::is_entry_point(module, function);
    let has_kernels = module.defined_functions().into_iter().any(is_kernel);
    let entries = if has_kernels { shader::find_entries(module, &Options::default())? } else { Vec::new() };
    let describe = |entry: &EntryPoint| {
        let count = module.types.params(module[entry.function].ty).len();
        let arguments: Vec<Value> =
            (0..count).map(|position| opencl_argument(module, entry.function, position)).collect();
        json!({ "name": entry.name, "workgroup_size": entry.workgroup_size, "arguments": arguments })
    };
    Ok(document("opencl", entries.iter().map(describe).collect(), Map::new()))
}

fn opencl_argument(module: &Module, kernel: GlobalId, position: usize) -> Value {
    let name = module.body(kernel).map(|body| shader::argument_name(module, kernel, body, position));
    let space = module.types.space(module.types.params(module[kernel].ty)[position]);
    let details =
        match (shader::opaque_kind(module, kernel, position), shader::by_value(module, kernel, position), space) {
            (Some((ResourceKind::Image(image), writable)), ..) => {
                merged(json!({ "kind": "image", "writable": writable }), image_details(image))
            }
            (Some(_), ..) => json!({ "kind": "sampler" }),
            (_, Some((ty, _)), _) => json!({ "kind": "value", "size": module.size_of(ty) }),
            (.., Some(shader::SHARED_SPACE)) => json!({ "kind": "local" }),
            (.., Some(_)) => json!({ "kind": "buffer" }),
            _ => json!({ "kind": "opaque" }),
        };
    merged(json!({ "name": name }), details)
}

/// Describes a shader. `more` holds the fields that only its target has.
pub(crate) fn shader(module: &Module, interface: &Interface, platform: Platform, more: Map<String, Value>) -> String {
    let describe = |entry: &EntryPoint| {
        let positions: FxHashMap<u32, usize> = entry.resources.iter().copied().zip(0..).collect();
        let position = |number: u32| positions.get(&number).copied();
        let argument = |argument: &shader::Argument| {
            let details = match argument.passing {
                Passing::Resource(number) => {
                    let kind = match interface.resources[number as usize].kind {
                        ResourceKind::Image(_) => "image",
                        ResourceKind::Sampler { .. } => "sampler",
                        _ => "buffer",
                    };
                    json!({ "kind": kind, "resource": position(number) })
                }
                Passing::Value { resource, offset, size } => {
                    json!({ "kind": "value", "resource": position(resource), "offset": offset, "size": size })
                }
                Passing::Local { constant } => json!({ "kind": "local", "size_constant": constant }),
            };
            merged(json!({ "name": argument.name, "hidden": argument.is_hidden }), details)
        };
        let constant = |constant: &shader::SpecConstant| {
            let ty = constant.default.as_const().map(|default| module.constants[default].ty);
            let size = ty.map(|ty| if module.bits_of(ty) == 1 { 4 } else { module.store_size(ty) });
            json!({ "id": constant.id, "size": size, "default_bits": module.as_bits(constant.default).map(|bits| bits as u64) })
        };
        let resource = |&number: &u32| resource(&interface.resources[number as usize], platform, position);
        json!({
            "name": entry.name,
            "workgroup_size": entry.workgroup_size,
            "workgroup_size_constants": entry.workgroup_size.is_none().then_some([0, 1, 2]),
            "arguments": entry.arguments.iter().map(argument).collect::<Value>(),
            "resources": entry.resources.iter().map(resource).collect::<Value>(),
            "constants": entry.constants.iter().map(constant).collect::<Value>(),
        })
    };
    let target = if platform == Platform::Vulkan { "vulkan" } else { "dxil" };
    document(target, interface.entries.iter().map(describe).collect(), more)
}

fn resource(resource: &Resource, platform: Platform, position: impl Fn(u32) -> Option<usize>) -> Value {
    let (class, details) = match resource.kind {
        ResourceKind::PushConstants { bytes } => {
            return json!({ "name": resource.name, "kind": "push_constants", "count": 1, "writable": false, "size": bytes });
        }
        ResourceKind::Uniform { bytes } => ("b", json!({ "kind": "uniform_buffer", "size": bytes })),
        ResourceKind::Buffer { stride, .. } => ("t", json!({ "kind": "storage_buffer", "stride": stride })),
        ResourceKind::Counter { buffer } => ("u", json!({ "kind": "storage_buffer", "counter_of": position(buffer) })),
        ResourceKind::Sampler { state } => ("s", json!({ "kind": "sampler", "state": state.map(sampler_state) })),
        ResourceKind::Image(image) => {
            let kind = match (image.dimension, resource.is_writable) {
                (Dimension::Buffer, false) => "uniform_texel_buffer",
                (Dimension::Buffer, true) => "storage_texel_buffer",
                (_, false) => "sampled_image",
                (_, true) => "storage_image",
            };
            ("t", merged(json!({ "kind": kind }), image_details(image)))
        }
    };
    let Resource { name, set, binding, count, is_writable, .. } = resource;
    let place = match platform {
        Platform::Vulkan => json!({ "set": set, "binding": binding }),
        Platform::Direct3D => {
            json!({ "space": set, "register": binding, "class": if *is_writable { "u" } else { class } })
        }
    };
    merged(merged(json!({ "name": name, "count": count, "writable": is_writable }), place), details)
}

fn image_details(image: Image) -> Value {
    let dimension = match image.dimension {
        Dimension::One => "1d",
        Dimension::Two => "2d",
        Dimension::Three => "3d",
        Dimension::Cube => "cube",
        Dimension::Buffer => "buffer",
    };
    let texel = image.texel.map(|texel| match texel {
        Texel::Float => "float",
        Texel::Signed => "int",
        Texel::Unsigned => "uint",
    });
    let format =
        spirv::ImageFormat::from_u32(image.format).filter(|_| image.format != 0).map(|format| format!("{format:?}"));
    json!({ "dimension": dimension, "array": image.is_array, "texel": texel, "channels": image.channels, "format": format })
}

/// Spells out OpenCL's `CLK_*` bits.
fn sampler_state(bits: u32) -> Value {
    let modes = ["none", "clamp_to_edge", "clamp_to_border", "repeat", "mirrored_repeat"];
    json!({
        "normalized": bits & shader::NORMALIZED_COORDINATES != 0,
        "addressing": modes.get(bits as usize >> 1 & 7).unwrap_or(&"none"),
        "filter": if bits & 0x20 != 0 { "linear" } else { "nearest" },
    })
}

fn merged(mut object: Value, more: Value) -> Value {
    if let (Value::Object(fields), Value::Object(more)) = (&mut object, more) {
        fields.extend(more);
    }
    object
}

fn document(target: &str, entry_points: Vec<Value>, more: Map<String, Value>) -> String {
    format!(
        "{:#}\n",
        merged(json!({ "version": VERSION, "target": target, "entry_points": entry_points }), more.into())
    )
}
