//! Checks each operation on an image against its resource, and notes what that tells of the resource.

use rustc_hash::FxHashMap;
use throughline_ir::edit::Editor;
use throughline_ir::{Inst, Machine, Module, Result, Type, Value};

use super::{Level, Sampling};
use crate::shader::{Dimension, Image, Interface, Platform, Resource, ResourceKind, ShaderOp, immediate};
use crate::source::Texel;

/// What both platforms allow as the constant offset of a sample.
const OFFSETS: std::ops::Range<i64> = -8..8;

/// The pointers must be lowered.
pub(crate) fn settle_images(module: &mut Module, interface: &mut Interface, platform: Platform) -> Result<()> {
    if !interface
        .resources
        .iter()
        .any(|resource| matches!(resource.kind, ResourceKind::Image(_) | ResourceKind::Sampler { .. }))
    {
        return Ok(());
    }
    let mut compares = FxHashMap::default();
    for entry in 0..interface.entries.len() {
        let edit = &mut module.edit(interface.entries[entry].function);
        let mut settler = Settler { interface, entry, platform, views: FxHashMap::default(), compares: &mut compares };
        for inst in edit.all_insts().collect::<Vec<_>>() {
            use ShaderOp::*;
            if let Some(
                op @ (TexelLoad | TexelStore | Sample | LevelOfDetail | ImageSize | ImageLevels | Atomic
                | CompareExchange),
            ) = ShaderOp::of(edit[inst].op)
            {
                settler.visit(edit, inst, op)?;
            }
        }
    }
    Ok(())
}

struct Settler<'a> {
    interface: &'a mut Interface,
    entry: usize,
    platform: Platform,
    /// The further resources of a kernel's image.
    views: FxHashMap<(u32, Texel), u32>,
    /// Whether each sampler that has been met compares.
    compares: &'a mut FxHashMap<u32, bool>,
}

fn resource_at(edit: &Editor, inst: Inst, position: usize) -> u32 {
    immediate(edit.module, edit.operand(edit.operand(inst, position).inst(), 0))
}

fn lanes(edit: &Editor, value: Value) -> u32 {
    edit.module.types.lanes(edit.type_of(value)).unwrap_or(1)
}

impl Settler<'_> {
    fn visit(&mut self, edit: &mut Editor, inst: Inst, op: ShaderOp) -> Result<()> {
        use ShaderOp::*;
        // An atomic operation may be on an address instead.
        let is_handle = edit.op_of(edit.operand(inst, 0)).and_then(ShaderOp::of) == Some(Handle);
        let resource = is_handle.then(|| &self.interface.resources[resource_at(edit, inst, 0) as usize]);
        let Some(&Resource { kind: ResourceKind::Image(image), is_writable, .. }) = resource else {
            let is_atomic = matches!(op, Atomic | CompareExchange);
            return if is_atomic {
                Ok(())
            } else {
                Err(edit.invalid(inst, "an image operation on something that is none"))
            };
        };
        let is_cube = image.dimension == Dimension::Cube;
        let has_levels = !is_writable && image.dimension != Dimension::Buffer;
        let (is_possible, coordinates) = match op {
            ImageSize => (true, None),
            ImageLevels => (has_levels, None),
            Sample => (has_levels && !image.is_multisampled, Some((2, image.coordinates() + u32::from(is_cube)))),
            LevelOfDetail => {
                (has_levels && !image.is_multisampled, Some((2, image.dimension.axes() + u32::from(is_cube))))
            }
            _ => (!is_cube && (is_writable || op == TexelLoad), Some((1, image.coordinates()))),
        };
        if !is_possible {
            return Err(edit.unsupported(inst, "this operation is not supported on this kind of image"));
        }
        if coordinates.is_some_and(|(position, wanted)| lanes(edit, edit.operand(inst, position)) != wanted) {
            return Err(edit.invalid(inst, "the coordinates are not those of this kind of image"));
        }
        match op {
            Sample => self.sample(edit, inst, image)?,
            LevelOfDetail => {
                self.use_sampler(edit, inst, false)?;
                self.interface.entries[self.entry].take_derivatives(edit, inst)?;
            }
            _ => {}
        }
        if matches!(op, TexelLoad | TexelStore | Sample) {
            self.access_as(edit, inst, Texel::ALL[immediate(edit.module, edit.operand(inst, 3)) as usize]);
        }
        Ok(())
    }

    fn sample(&mut self, edit: &mut Editor, inst: Inst, image: Image) -> Result<()> {
        let sampling = Sampling::of(edit.module, edit, inst);
        let is_cube = image.dimension == Dimension::Cube;
        let axes = image.dimension.axes() + u32::from(is_cube);
        let is = |value: Value, scalar: Type, count: u32| {
            edit.module.types.scalar(edit.type_of(value)) == scalar && lanes(edit, value) == count
        };
        let level_fits = match sampling.level {
            Level::Implicit => true,
            Level::Biased(level) | Level::Stated(level) => is(level, Type::F32, 1),
            Level::Gradients(along_x, along_y) => is(along_x, Type::F32, axes) && is(along_y, Type::F32, axes),
            Level::Gathered(_) => image.dimension.axes() == 2,
        };
        let floats_fit =
            sampling.reference.into_iter().chain(sampling.least_level).all(|value| is(value, Type::F32, 1));
        let can_compare = image.dimension != Dimension::Three && image.texel == Some(Texel::Float);
        let offset_fits = sampling.offset.is_none_or(|offset| is(offset, Type::I32, axes) && !is_cube);
        if !(level_fits && floats_fit && offset_fits && (can_compare || sampling.reference.is_none())) {
            return Err(edit.invalid(inst, "this kind of texture cannot be sampled with these operands"));
        }
        if let Some(offset) = sampling.offset.filter(|_| !matches!(sampling.level, Level::Gathered(_))) {
            let mut lane = |lane: u32| {
                let lane = if axes == 1 { offset } else { edit.module.constant_member(offset, lane.into())? };
                edit.module.as_i64(lane)
            };
            if !(0..axes).all(|axis| lane(axis).is_some_and(|lane| OFFSETS.contains(&lane))) {
                return Err(edit.unsupported(inst, "the offset of a sample must be constant, and from -8 to 7"));
            }
        }
        if sampling.takes_derivatives() {
            self.interface.entries[self.entry].take_derivatives(edit, inst)?;
        }
        if sampling.reference.is_some() {
            self.image(resource_at(edit, inst, 0)).is_depth = true;
        }
        self.use_sampler(edit, inst, sampling.reference.is_some())
    }

    /// Clang gives `SamplerComparisonState` the type of any other sampler, so only its uses tell.
    fn use_sampler(&mut self, edit: &Editor, inst: Inst, does_compare: bool) -> Result<()> {
        let is_handle = edit.op_of(edit.operand(inst, 1)).and_then(ShaderOp::of) == Some(ShaderOp::Handle);
        let number = is_handle.then(|| resource_at(edit, inst, 1));
        let kind = number.map(|number| (number, &mut self.interface.resources[number as usize].kind));
        let Some((number, ResourceKind::Sampler { compares, .. })) = kind else {
            return Err(edit.invalid(inst, "the sampler of this operation is none"));
        };
        *compares = *self.compares.entry(number).or_insert(does_compare);
        if *compares != does_compare {
            return Err(edit.unsupported(inst, "a sampler that compares cannot be used without a comparison too"));
        }
        Ok(())
    }

    fn image(&mut self, number: u32) -> &mut Image {
        match &mut self.interface.resources[number as usize].kind {
            ResourceKind::Image(image) => image,
            _ => unreachable!("`visit` has refused any other resource"),
        }
    }

    /// A kernel's image has the kind of texel of its first access. On Vulkan, others can share its binding. Direct3D
    /// declares one kind for each register, so there each other kind takes the next one that is free.
    fn access_as(&mut self, edit: &mut Editor, inst: Inst, texel: Texel) {
        let number = resource_at(edit, inst, 0);
        let channel = if texel == Texel::Float { Type::F32 } else { Type::I32 };
        let first = self.image(number);
        if first.texel.is_none() {
            *first = Image { texel: Some(texel), channel, ..*first };
        }
        let first = *first;
        if first.texel == Some(texel) || self.platform == Platform::Vulkan {
            return;
        }
        let view = *self.views.entry((number, texel)).or_insert_with(|| {
            let mut view = self.interface.resources[number as usize].clone();
            view.kind = ResourceKind::Image(Image { texel: Some(texel), channel, view_of: Some(number), ..first });
            let all = self.interface.entries[self.entry]
                .resources
                .iter()
                .map(|&other| &self.interface.resources[other as usize]);
            let is_same_class = |other: &&Resource| {
                other.is_writable == view.is_writable
                    && matches!(other.kind, ResourceKind::Image(_) | ResourceKind::Buffer { .. })
            };
            view.binding = 1 + all.filter(is_same_class).map(|other| other.binding).fold(view.binding, u32::max);
            let view = self.interface.add(view);
            self.interface.entries[self.entry].resources.push(view);
            view
        });
        // Other operations may share the handle that this one has.
        let old = edit.operand(inst, 0).inst();
        let mut operands = edit.copy_operands(old);
        operands[0] = edit.module.i32(view);
        let ty = edit[old].ty;
        let new = ShaderOp::Handle.build(&mut edit.instead_of(inst), ty, &operands);
        edit.set_operand(inst, 0, new);
    }
}
