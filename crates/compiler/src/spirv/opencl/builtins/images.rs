//! Images and samplers.

use spirv::{ImageOperands, Op as Spirv};
use throughline_ir::edit::Operands;
use throughline_ir::{BinaryOp, Op, Result, Type, Value};

use super::Call;
use crate::spirv::machine;
use crate::spirv::opencl::handles::{Handle, Image};
use crate::spirv::opencl::kernels::Kernels;

/// SPIR-V numbers formats and orders from 0, and OpenCL from `CL_SNORM_INT8` and `CL_R`.
const FIRST_DATA_TYPE: u32 = 0x10D0;
const FIRST_ORDER: u32 = 0x10B0;

pub(super) fn lower(call: &mut Call) -> Result<Option<Value>> {
    if let ("__translate_sampler_initializer", &[state]) = (call.name, &call.arguments[..]) {
        let ty = call.handle_type(call.result, "ocl_sampler")?;
        return constant_sampler(call, state, ty).map(Some);
    }
    if !["read_image", "write_image", "get_image_"].iter().any(|prefix| call.name.starts_with(prefix))
        || call.arguments.is_empty()
    {
        return Ok(None);
    }
    let value = call.argument(0)?;
    let Some(Handle::Image(image)) = Handle::of(call.build.edit.module, call.type_of(value)) else { return Ok(None) };
    match call.name {
        "read_imagef" | "read_imagei" | "read_imageui" | "read_imageh" => read(call, value, image),
        "write_imagef" | "write_imagei" | "write_imageui" | "write_imageh" => {
            call.require(!image.is_read_only())?;
            write(call, value)
        }
        _ => query(call, value, image),
    }
}

fn target_type(call: &mut Call, name: &str, types: &[Type], ints: &[u32]) -> Type {
    let name = call.build.module().strings.add(name);
    call.build.types().target(name, types, ints)
}

/// The sampler for a set of `CLK_*` flags. Before Clang 4, they may be loaded from a constant.
fn constant_sampler(call: &mut Call, state: Value, ty: Type) -> Result<Value> {
    let edit = &*call.build.edit;
    let loaded = || {
        let load = state.as_inst().filter(|&inst| matches!(edit[inst].op, Op::Load(_)))?;
        let global = &edit.module[edit.module.as_global(edit.operand(load, 0))?];
        edit.module.as_u64(global.initializer.filter(|_| global.is_constant)?)
    };
    let flags = call
        .constant(state)
        .or_else(loaded)
        .ok_or_else(|| call.build.error("a sampler must be made from a constant"))? as u32;
    let (addressing, normalized, is_linear) = (flags >> 1 & 7, flags & 1, flags & 0x20 != 0);
    if addressing > 4 {
        return Err(call.build.error(format!("{flags:#x} is not the state of a sampler")));
    }
    let operands = [addressing, normalized, is_linear.into()].map(|field| call.build.i32(field));
    Ok(call.machine(machine::pure(Spirv::ConstantSampler), ty, &operands))
}

/// Before Clang 4 a sampler was an `i32`: its state, or an argument that only image functions take.
fn integer_sampler(call: &mut Call, sampler: Value) -> Result<Value> {
    let (ty, edit) = (target_type(call, "spirv.Sampler", &[], &[]), &mut *call.build.edit);
    let reads_image = |user| edit.callee(user).is_some_and(|callee| edit.module.name_of(callee).contains("read_image"));
    match sampler.as_param() {
        Some(position)
            if Kernels::is_kernel(edit.module, edit.function())
                && edit.uses(sampler).all(|used| reads_image(used.user)) =>
        {
            edit.set_param_type(position, ty);
            Ok(sampler)
        }
        _ => constant_sampler(call, sampler, ty),
    }
}

fn read(call: &mut Call, value: Value, image: Image) -> Result<Option<Value>> {
    let (arguments, result) = (call.arguments.clone(), call.result);
    let has_sampler = call.signature.params.get(1).and_then(|param| param.name()) == Some("ocl_sampler");
    let (sampler, coordinate, rest) = match arguments[1..] {
        [sampler, coordinate, ref rest @ ..] if has_sampler => (sampler, coordinate, rest),
        [coordinate] => return Ok(Some(call.core(Spirv::ImageRead, result, &[value, coordinate]))),
        [coordinate, extra] => {
            let kind = if image.is_multisampled() { ImageOperands::SAMPLE } else { ImageOperands::LOD };
            let kind = call.build.i32(kind.bits());
            return Ok(Some(call.core(Spirv::ImageRead, result, &[value, coordinate, kind, extra])));
        }
        _ => return Ok(None),
    };
    let sampler =
        if call.is_int(sampler) { integer_sampler(call, sampler)? } else { call.handle(sampler, "ocl_sampler")? };
    let sampled_type = target_type(call, "spirv.SampledImage", &[image.texel], &image.operands);
    let sampled = call.core(Spirv::SampledImage, sampled_type, &[value, sampler]);
    let kind = if rest.len() == 2 { ImageOperands::GRAD } else { ImageOperands::LOD };
    let mut operands = Operands::from_slice(&[sampled, coordinate, call.build.i32(kind.bits())]);
    operands.extend_from_slice(rest);
    if rest.is_empty() {
        operands.push(call.build.float(Type::F32, 0.0));
    }
    // Sampling always gives four lanes, also of a depth.
    let scalar = call.types().scalar(result);
    call.require(call.types().scalar_bits(scalar).is_some())?;
    let texel_type = call.build.types().vector(scalar, 4);
    let texel = call.core(Spirv::ImageSampleExplicitLod, texel_type, &operands);
    Ok(Some(if scalar == result { call.build.member(texel, 0) } else { texel }))
}

fn write(call: &mut Call, value: Value) -> Result<Option<Value>> {
    let level = call.build.i32(ImageOperands::LOD.bits());
    Ok(match call.arguments[1..] {
        [coordinate, texel] => Some(call.core(Spirv::ImageWrite, Type::VOID, &[value, coordinate, texel])),
        [coordinate, lod, texel] => {
            Some(call.core(Spirv::ImageWrite, Type::VOID, &[value, coordinate, texel, level, lod]))
        }
        _ => None,
    })
}

fn query(call: &mut Call, value: Value, image: Image) -> Result<Option<Value>> {
    let (op, first) = match call.name {
        "get_image_channel_data_type" => (Spirv::ImageQueryFormat, FIRST_DATA_TYPE),
        "get_image_channel_order" => (Spirv::ImageQueryOrder, FIRST_ORDER),
        "get_image_num_mip_levels" => (Spirv::ImageQueryLevels, 0),
        "get_image_num_samples" => (Spirv::ImageQuerySamples, 0),
        _ => return size(call, value, image),
    };
    let number = call.core(op, Type::I32, &[value]);
    Ok(Some(call.build.binary_imm(BinaryOp::Add, number, first)))
}

fn size(call: &mut Call, value: Value, image: Image) -> Result<Option<Value>> {
    let (dimensions, result) = (image.dimensions(), call.result);
    let axis = match call.name {
        "get_image_width" => Some(0),
        "get_image_height" if dimensions > 1 => Some(1),
        "get_image_depth" if dimensions > 2 => Some(2),
        "get_image_array_size" if image.is_arrayed() => Some(dimensions),
        "get_image_dim" if dimensions > 1 => None,
        _ => return Ok(None),
    };
    call.require(call.types().int_bits(result).is_some() && call.types().lanes(result).is_some() == axis.is_none())?;
    let lanes = dimensions + u32::from(image.is_arrayed());
    let (ty, level) =
        (if lanes == 1 { Type::I32 } else { call.build.types().vector(Type::I32, lanes) }, call.build.i32(0));
    let sizes = if image.has_levels() {
        call.core(Spirv::ImageQuerySizeLod, ty, &[value, level])
    } else {
        call.core(Spirv::ImageQuerySize, ty, &[value])
    };
    let wanted = match (axis, call.types().lanes(result)) {
        (Some(axis), _) => call.build.member(sizes, axis),
        // The lanes past the last dimension are zero.
        (None, wanted) => {
            let zeros = call.build.module().zero(ty);
            call.build.shuffle(
                sizes,
                zeros,
                (0..wanted.unwrap_or(0)).map(|lane| Some(if lane < dimensions { lane } else { lanes })),
            )
        }
    };
    Ok(Some(call.build.resize(wanted, result, false)))
}
