//! Reads through OpenCL's samplers (OpenCL C 3.0, "Image Addressing and Filtering"), where a device's own fall short.
//!
//! Direct3D has no unnormalised samplers, and cannot sample integers. Vulkan has unnormalised ones for neither arrays
//! nor volumes (VUID-vkCmdDispatch-None-08609). So the code scales the coordinates, or finds the texel itself.

use throughline_ir::edit::Editor;
use throughline_ir::{CastOp, Machine, Result, Type, Value};

use super::Level;
use super::sampler_state::*;
use crate::shader::formula::{Term, Terms};
use crate::shader::{Fact, Image, Platform, ShaderOp, immediate};
use crate::source::Texel;

/// Past the side of any image, and exact as a float.
const FAR: f64 = (1 << 24) as f64;

#[derive(Clone, Copy)]
pub(super) struct Rules {
    pub platform: Platform,
    /// Whether some read makes a Vulkan host bind a normalised sampler in place of the caller's. Then any other read
    /// may meet that one too.
    pub asks_for_states: bool,
}

/// The flags of a sampler that the source declares.
pub(super) fn known_state(edit: &Editor, sampler: Value) -> Option<u32> {
    let made = sampler.as_inst().filter(|&inst| ShaderOp::of(edit[inst].op) == Some(ShaderOp::ConstantSampler));
    let of_number = || edit.module.as_u64(sampler).map(|state| state as u32);
    made.map(|inst| immediate(edit.module, edit.operand(inst, 0))).or_else(of_number)
}

#[derive(Clone, Copy)]
enum State<'c> {
    Known(u32),
    Told(Term<'c>),
}

impl<'c> State<'c> {
    /// What `other` gives if the flags under `mask` are `wanted`, and otherwise `plain`.
    fn choose(self, mask: u32, wanted: u32, plain: Term<'c>, other: impl FnOnce() -> Term<'c>) -> Term<'c> {
        match self {
            Self::Known(state) if state & mask == wanted => other(),
            Self::Known(_) => plain,
            Self::Told(state) => plain.unless((state & i128::from(mask)).equals(i128::from(wanted)), other()),
        }
    }
}

/// One read through a sampler.
pub(super) struct Read<'c> {
    handle: Term<'c>,
    image: Image,
    sampler: Term<'c>,
    known: Option<u32>,
    /// Whole coordinates come only with a sampler that is unnormalised and takes the nearest texel.
    at: Term<'c>,
    level: Option<Level<Term<'c>>>,
    rules: Rules,
}

impl<'c> Read<'c> {
    pub fn new(
        handle: Term<'c>,
        image: Image,
        sampler: Term<'c>,
        at: Term<'c>,
        level: Option<Level<Term<'c>>>,
        rules: Rules,
    ) -> Self {
        let known = handle.code.ask(|build| known_state(build.edit, sampler.value));
        Self { handle, image, sampler, known, at, level, rules }
    }

    fn is_direct3d(&self) -> bool {
        self.rules.platform == Platform::Direct3D
    }

    pub fn is_better_as_a_load(&self, texel: Texel) -> bool {
        let picks_a_texel = self.level.is_none() && self.known.is_some_and(|state| state & (NORMALIZED | LINEAR) == 0);
        self.is_direct3d() && (texel != Texel::Float || picks_a_texel)
    }

    fn state(&self) -> State<'c> {
        let code = self.handle.code;
        let Some(known) = self.known else {
            let told = code.shader(ShaderOp::Describe, Type::I32, &[self.sampler, code.i32(Fact::SamplerState as u32)]);
            // No sampler has the state 0, which a host leaves there if it knows nothing of this.
            return State::Told(told.unless(told.equals(0), i128::from(NORMALIZED)));
        };
        State::Known(known)
    }

    fn size_at(&self, level: Term<'c>) -> Term<'c> {
        level.code.shader(ShaderOp::ImageSize, level.code.four(Type::I32), &[self.handle, level])
    }

    /// The sampler and the float coordinates that read what OpenCL's would.
    pub fn for_sampler(&self) -> (Term<'c>, Term<'c>) {
        let code = self.handle.code;
        let axes = self.image.dimension.axes();
        let is_whole = self.at.is_int();
        let mut at = self.at;
        if is_whole {
            let mut lanes = at.cast(CastOp::SiToFp, at.shaped(Type::F32)).lanes();
            lanes.iter_mut().take(axes as usize).for_each(|lane| *lane = *lane + 0.5);
            at = code.vector(&lanes);
        }
        let is_native = !self.is_direct3d() && self.image.takes_unnormalized();
        let stays = match self.known {
            Some(state) => state & NORMALIZED != 0 || (is_native && self.level.is_none()),
            // `cl_khr_mipmap_image` allows only normalised coordinates.
            None => self.level.is_some() || (is_native && !self.rules.asks_for_states),
        };
        if stays {
            return (self.sampler, at);
        }
        let state = if is_whole && self.is_direct3d() { State::Known(0) } else { self.state() };
        let size = self.size_at(code.i32(0));
        let mut lanes = at.lanes();
        for (lane, axis) in lanes.iter_mut().zip(0..axes) {
            let given = *lane;
            *lane = state.choose(NORMALIZED, 0, given, || {
                // The edge of a texel could round into its neighbour on the way, and its centre cannot.
                let aim = if is_whole { given } else { state.choose(LINEAR, 0, given, || given.floor() + 0.5) };
                aim / size.lane(axis).cast(CastOp::UiToFp, Type::F32)
            });
        }
        let ty = self.sampler.ty();
        let sampler = match self.known {
            _ if self.is_direct3d() => self.sampler,
            Some(state) => code.shader(ShaderOp::ConstantSampler, ty, &[code.i32(state | NORMALIZED)]),
            None => code.shader(ShaderOp::NormalizedSampler, ty, &[self.sampler]),
        };
        (sampler, code.vector(&lanes))
    }

    /// The texel and the mip level that are nearest. One outside the image stands for the border: Direct3D gives 0
    /// for it, and 1 for an alpha that the format lacks, just as OpenCL does.
    pub fn for_load(&self) -> Result<(Term<'c>, Term<'c>)> {
        let code = self.handle.code;
        let level = match self.level {
            None => code.i32(0),
            Some(Level::Stated(level)) => {
                clamped(whole(level.rint()), code.shader(ShaderOp::ImageLevels, Type::I32, &[self.handle]))
            }
            Some(_) => return Err(code.ask(|build| build.unsupported("DXIL cannot read integers with gradients"))),
        };
        let state = self.state();
        let size = std::cell::LazyCell::new(|| self.size_at(level));
        let texel = |(given, axis): (Term<'c>, u32)| {
            let side = || size.lane(axis);
            if axis == self.image.dimension.axes() {
                return clamped(if given.is_int() { given } else { whole(given.rint()) }, side());
            }
            let texel = if given.is_int() { given } else { nearest(given, state, side) };
            state.choose(ADDRESSING, CLAMP_TO_EDGE, texel, || clamped(texel, side()))
        };
        let lanes: Terms = self.at.lanes().into_iter().zip(0..).map(texel).collect();
        Ok((code.vector(&lanes), level))
    }
}

fn nearest<'c>(given: Term<'c>, state: State<'c>, side: impl Fn() -> Term<'c>) -> Term<'c> {
    let folded = state.choose(ADDRESSING, REPEAT, given, || given - given.floor());
    let folded = state.choose(ADDRESSING, MIRRORED_REPEAT, folded, || (given - (given * 0.5).rint() * 2.0).abs());
    let scaled = state.choose(NORMALIZED, NORMALIZED, given, || folded * side().cast(CastOp::UiToFp, Type::F32));
    let texel = whole(scaled.floor());
    // Either fold can give exactly 1.
    let texel = state.choose(ADDRESSING, REPEAT, texel, || texel.unless(texel.ge(side()), 0));
    state.choose(ADDRESSING, MIRRORED_REPEAT, texel, || texel.min(side() - 1))
}

/// A float that is a whole number, as an integer on the same side of any image.
fn whole(number: Term) -> Term {
    number.max(-1.0).min(FAR).cast(CastOp::FpToSi, Type::I32)
}

fn clamped<'c>(index: Term<'c>, count: Term<'c>) -> Term<'c> {
    index.min(count - 1).max(0)
}
