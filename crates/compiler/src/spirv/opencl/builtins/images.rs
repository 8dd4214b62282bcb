//! Images and samplers.

use spirv::{ImageOperands, Op as Spirv};
use throughline_ir::edit::Operands;
use throughline_ir::{BinaryOp, Op, Result, Type, Value};

use super::Call;
use crate::source::builtins::{ImageFunction, ImageSize};
use crate::source::{Handle, Image, is_kernel};
use crate::spirv::machine::Instruction;

/// SPIR-V numbers formats and orders from 0, and OpenCL from `CL_SNORM_INT8` and `CL_R`.
const FIRST_DATA_TYPE: u32 = 0x10D0;
const FIRST_ORDER: u32 = 0x10B0;

#[deny(clippy::wildcard_enum_match_arm)]
pub(super) fn lower(call: &mut Call, function: ImageFunction) -> Result<Option<Value>> {
    let value = call.argument(0)?;
    let image = match Handle::of(call.build.edit.module, call.type_of(value)) {
        Some(Handle::Image(image)) => Ok(image),
        _ => Err(call.misfit()),
    };
    let query = |call: &mut Call, op: Spirv, first: u32| {
        let number = call.core(op, Type::I32, &[value]);
        Ok(Some(call.build.binary_imm(BinaryOp::Add, number, first)))
    };
    match function {
        ImageFunction::MakeSampler => {
            let ty = call.handle_type(call.result, "ocl_sampler")?;
            constant_sampler(call, value, ty).map(Some)
        }
        ImageFunction::Read(_) => read(call, value, image?),
        ImageFunction::Write(_) => {
            call.require(!image?.is_read_only())?;
            write(call, value)
        }
        ImageFunction::Size(wanted) => size(call, value, image?, wanted),
        ImageFunction::ChannelType => query(call, Spirv::ImageQueryFormat, FIRST_DATA_TYPE),
        ImageFunction::ChannelOrder => query(call, Spirv::ImageQueryOrder, FIRST_ORDER),
        ImageFunction::Levels => query(call, Spirv::ImageQueryLevels, 0),
        ImageFunction::Samples => query(call, Spirv::ImageQuerySamples, 0),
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
        .ok_or_else(|| call.build.invalid("a sampler must be made from a constant"))? as u32;
    let addressing = flags >> 1 & 7;
    let normalized = flags & 1;
    let is_linear = flags & 0x20 != 0;
    if addressing > 4 {
        return Err(call.build.invalid(format!("{flags:#x} is not the state of a sampler")));
    }
    let operands = [addressing, normalized, is_linear.into()].map(|field| call.build.i32(field));
    Ok(call.machine(Instruction::pure(Spirv::ConstantSampler), ty, &operands))
}

/// Before Clang 4 a sampler was an `i32`: its state, or an argument that only image functions take.
fn integer_sampler(call: &mut Call, sampler: Value) -> Result<Value> {
    let ty = target_type(call, "spirv.Sampler", &[], &[]);
    let edit = &mut *call.build.edit;
    let reads_image = |user| edit.callee(user).is_some_and(|callee| edit.module.name_of(callee).contains("read_image"));
    match sampler.as_param() {
        Some(position)
            if is_kernel(edit.module, edit.function()) && edit.uses(sampler).all(|used| reads_image(used.user)) =>
        {
            edit.set_param_type(position, ty);
            Ok(sampler)
        }
        _ => constant_sampler(call, sampler, ty),
    }
}

fn read(call: &mut Call, value: Value, image: Image) -> Result<Option<Value>> {
    let arguments = call.arguments.clone();
    let result = call.result;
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
    let sampled_type = target_type(call, "spirv.SampledImage", &[image.texel], &image.operands());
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

fn size(call: &mut Call, value: Value, image: Image, wanted: ImageSize) -> Result<Option<Value>> {
    let dimensions = image.dimensions();
    let result = call.result;
    let (axis, is_there) = match wanted {
        ImageSize::Width => (Some(0), true),
        ImageSize::Height => (Some(1), dimensions > 1),
        ImageSize::Depth => (Some(2), dimensions > 2),
        ImageSize::Layers => (Some(dimensions), image.is_arrayed()),
        ImageSize::All => (None, dimensions > 1),
    };
    if !is_there {
        return Ok(None);
    }
    call.require(call.types().int_bits(result).is_some() && call.types().lanes(result).is_some() == axis.is_none())?;
    let lanes = dimensions + u32::from(image.is_arrayed());
    let ty = if lanes == 1 { Type::I32 } else { call.build.types().vector(Type::I32, lanes) };
    let level = call.build.i32(0);
    let sizes = if image.has_levels() {
        call.core(Spirv::ImageQuerySizeLod, ty, &[value, level])
    } else {
        call.core(Spirv::ImageQuerySize, ty, &[value])
    };
    let wanted = match (axis, call.types().lanes(result)) {
        (Some(axis), _) => call.build.member(sizes, axis),
        // The lanes past the last dimension are zero.
        (None, None) => return Err(call.misfit()),
        (None, Some(wanted)) => {
            let zeros = call.build.module().zero(ty);
            call.build.shuffle(sizes, zeros, (0..wanted).map(|lane| Some(if lane < dimensions { lane } else { lanes })))
        }
    };
    Ok(Some(call.build.resize(wanted, result, false)))
}
