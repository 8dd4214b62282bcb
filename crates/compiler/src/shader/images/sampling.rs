//! The operands of a [`ShaderOp::Sample`] after its `#Texel`: a word of flags, and then those that it names.

use smallvec::SmallVec;
use throughline_ir::{Body, Inst, Module, Value};

use crate::shader::formula::{Code, Term};
use crate::shader::{ShaderOp, immediate};
use crate::source::Texel;

const FLAGS_POSITION: usize = 4;

/// How a texture is sampled. `T` is a value, or a term while the operation is built.
#[derive(Clone, Copy)]
pub(crate) struct Sampling<T = Value> {
    pub level: Level<T>,
    /// The depth to compare each texel with. Unless it gathers, the result is then one float.
    pub reference: Option<T>,
    /// In texels. Only that of a gather may vary.
    pub offset: Option<T>,
    pub least_level: Option<T>,
}

/// Which mip level is read.
#[derive(Clone, Copy)]
pub(crate) enum Level<T = Value> {
    /// The one that suits the coordinates of the four lanes in the quad.
    Implicit,
    Biased(T),
    Stated(T),
    Gradients(T, T),
    /// The first, for this constant channel of the four texels that a filter would mix.
    Gathered(T),
}

impl<'c> Sampling<Term<'c>> {
    pub(in crate::shader) fn at(level: Level<Term<'c>>) -> Self {
        Self { level, reference: None, offset: None, least_level: None }
    }

    /// `place` is the image, the sampler and the coordinates.
    pub(in crate::shader) fn build(
        self,
        code: Code<'c>,
        ty: throughline_ir::Type,
        place: [Term<'c>; 3],
        texel: Texel,
    ) -> Term<'c> {
        let (kind, of_level) = match self.level {
            Level::Implicit => (0, [None, None]),
            Level::Biased(bias) => (1, [Some(bias), None]),
            Level::Stated(level) => (2, [Some(level), None]),
            Level::Gradients(along_x, along_y) => (3, [Some(along_x), Some(along_y)]),
            Level::Gathered(channel) => (4, [Some(channel), None]),
        };
        let optional = [self.reference, self.offset, self.least_level];
        let flags = optional.iter().fold(kind, |flags, operand| flags << 1 | u32::from(operand.is_some()));
        let mut operands = SmallVec::<[Term; 10]>::from_slice(&place);
        operands.extend([code.i32(texel as u32), code.i32(flags)]);
        operands.extend(of_level.into_iter().chain(optional).flatten());
        code.shader(ShaderOp::Sample, ty, &operands)
    }
}

impl Sampling {
    pub fn of(module: &Module, body: &Body, sample: Inst) -> Self {
        let flags = immediate(module, body.operand(sample, FLAGS_POSITION));
        let mut rest = body.operands(sample)[FLAGS_POSITION + 1..].iter().copied();
        let mut next = || rest.next().expect("the flags count the operands");
        let level = match flags >> 3 {
            0 => Level::Implicit,
            1 => Level::Biased(next()),
            2 => Level::Stated(next()),
            3 => Level::Gradients(next(), next()),
            _ => Level::Gathered(next()),
        };
        let [reference, offset, least_level] = [4, 2, 1].map(|bit| (flags & bit != 0).then(&mut next));
        Self { level, reference, offset, least_level }
    }

    pub fn takes_derivatives(&self) -> bool {
        matches!(self.level, Level::Implicit | Level::Biased(_))
    }
}
