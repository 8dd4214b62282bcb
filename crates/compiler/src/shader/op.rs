//! The operations that Vulkan and Direct3D both have and LLVM has not. Each back end spells them its way.

use throughline_ir::edit::Builder;
use throughline_ir::{Error, Machine, MachineSet, Module, Type, Value};

macro_rules! operations {
    (pure: { $($(#[$pure_doc:meta])* $pure:ident,)* } other: { $($(#[$doc:meta])* $other:ident,)* }) => {
        /// Each variant lists its operands. `#` marks a constant `i32`. A `handle` is a [`ShaderOp::Handle`].
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(crate) enum ShaderOp { $($(#[$pure_doc])* $pure,)* $($(#[$doc])* $other,)* }

        impl Machine for ShaderOp {
            const SET: MachineSet = MachineSet::Shader;

            fn encode(self) -> u32 {
                self as u32
            }

            fn decode(code: u32) -> Self {
                const ALL: &[ShaderOp] = &[$(ShaderOp::$pure,)* $(ShaderOp::$other,)*];
                ALL[code as usize]
            }

            fn is_pure(self) -> bool {
                matches!(self, $(Self::$pure)|*)
            }
        }
    };
}

operations! {
    pure: {
        /// `#axis`. These give an `i32`.
        GlobalId,
        LocalId,
        GroupId,
        GroupSize,
        GroupCount,
        /// `#axis`. Passing the arguments removes this and the next three.
        GlobalOffset,
        /// `#state`
        ConstantSampler,
        /// `sampler`: the same, for normalised coordinates.
        NormalizedSampler,
        /// `image or sampler, #Fact`: an `i32`.
        Describe,
        /// The flattened local id.
        LocalIndex,
        LaneIndex,
        LaneCount,
        WaveIndex,
        WaveCount,
        /// `#id, default`
        SpecConstant,
        /// `handle, index or coordinates`: a pointer to an element. Pointer lowering removes it.
        Element,
        /// `pointer, #space`: whether it leads to private, shared or global memory. Pointer lowering removes it.
        InSpace,
        /// `handle`: the bytes in a buffer.
        BufferSize,
        /// `handle, level`: the size of an image in each dimension, then its layers, as a `<4 x i32>`.
        ImageSize,
        /// `handle`: the mip levels of an image, or the samples of one that has several.
        ImageLevels,
        /// `float`
        Rsqrt,
        /// `float`: the bits of the half, in an `i32`.
        FloatToHalf,
        /// `i32`: the float with the value of the half in its low bits.
        HalfToFloat,
        /// `i32, i32, #is signed`: the upper word of their product.
        HighProduct,
    }
    other: {
        /// `#resource, index in its array`. The number is a position in `Interface::resources`.
        /// It is not pure, so that it stays beside its user.
        Handle,
        /// `#flags`, from [`barrier`].
        Barrier,
        /// `token?`. It gives a token, and ties its block to the loop whose header defines the operand.
        /// `flow::take_convergence` removes it.
        Converge,

        /// `handle, byte offset`, which is a multiple of the size of the result. See `MemoryRules::indexes_buffers`
        /// and `MemoryRules::has_records` for what takes the place of the offset, here and below.
        BufferLoad,
        /// `handle, byte offset`. It is relaxed, and gives an integer. See `MemoryRules::atomic_loads`.
        AtomicLoad,
        /// `handle, byte offset, value`
        BufferStore,
        /// `handle, byte offset or coordinates, #RmwOp, value`. It is relaxed, and gives the old integer.
        Atomic,
        /// `handle, byte offset or coordinates, expected, replacement`. It gives the old integer.
        CompareExchange,
        /// `handle, #step`, which is 1 or -1. It gives the old count going up, and the new one going down.
        UpdateCounter,
        /// `handle, coordinates, level or sample, #Texel`: four lanes.
        TexelLoad,
        /// `handle, coordinates, four lanes, #Texel`
        TexelStore,
        /// `handle, sampler, coordinates, #Texel`, and then a [`Sampling`](super::Sampling): four lanes.
        Sample,
        /// `handle, sampler, coordinates, #is clamped`: the mip level that the quad's coordinates ask for.
        LevelOfDetail,

        /// `handle, byte offset or index of a texel`: whether a tiled buffer has memory there. Only DXIL has it.
        IsMapped,

        /// `float, #Derivative`
        Derivative,
        IsFirstLane,
        /// `i1`
        WaveAny,
        WaveAll,
        /// `i1`: a `<4 x i32>`.
        WaveBallot,
        /// `i1`: how many lanes have it set, in all or below this one.
        WaveCountBits,
        WavePrefixCountBits,
        /// `scalar`
        WaveAllEqual,
        WaveReadFirst,
        /// `scalar, lane`
        WaveRead,
        /// `scalar, #Reduction`. A prefix leaves this lane out.
        WaveReduce,
        WavePrefix,
        /// `scalar, #Reduction, #size`: a reduction within each cluster. Only Vulkan has it.
        WaveCluster,
        /// `scalar, #direction`: 0 across x, 1 across y, 2 diagonal.
        QuadSwap,
    }
}

/// The number in an operand that is marked `#`.
#[track_caller]
pub(crate) fn immediate(module: &Module, operand: Value) -> u32 {
    module.as_u64(operand).expect("the operation was built with a constant here") as u32
}

impl ShaderOp {
    /// The error for an operation that an earlier step should have removed.
    pub fn left_over(self) -> Error {
        Error::internal(format_args!("the operation {self:?} has reached the back end"))
    }

    /// Whether a call's types are those of the operation. An image's coordinates are for its back end to check.
    pub(super) fn fits(self, module: &Module, ty: Type, operands: &[Type]) -> bool {
        use ShaderOp::*;
        let types = &module.types;
        let is_handle = |&ty: &Type| module.is_reference(ty);
        let is_scalar = types.scalar_bits(ty).is_some() && types.lanes(ty).is_none();
        let is_index = |&ty: &Type| types.scalar(ty) == Type::I32;
        match (self, operands) {
            (SpecConstant, &[Type::I32, default]) => is_scalar && default == ty,
            (InSpace, [pointer, Type::I32]) => types.is_pointer(*pointer) && ty == Type::I1,
            (ConstantSampler, [Type::I32]) => is_handle(&ty),
            (Element, [handle, index]) => is_handle(handle) && types.int_bits(*index).is_some() && types.is_pointer(ty),
            (BufferSize | ImageLevels, [handle]) | (ImageSize, [handle, Type::I32]) => is_handle(handle),
            (UpdateCounter, [handle, _]) => is_handle(handle) && ty == Type::I32,
            (TexelLoad, [handle, at, Type::I32, _]) => is_handle(handle) && is_index(at),
            (TexelStore, [handle, at, value, _]) => {
                is_handle(handle) && is_index(at) && types.scalar_bits(*value) == Some(32)
            }
            (Sample | LevelOfDetail, [handle, sampler, at, ..]) => {
                is_handle(handle) && is_handle(sampler) && types.scalar(*at) == Type::F32
            }
            (NormalizedSampler, [handle]) | (Describe, [handle, _]) => is_handle(handle),
            (Rsqrt, [Type::F16 | Type::F32]) | (FloatToHalf, [Type::F32]) | (HalfToFloat, [Type::I32]) => true,
            (IsFirstLane, []) | (WaveAny | WaveAll, [Type::I1]) => ty == Type::I1,
            (WaveCountBits | WavePrefixCountBits, [Type::I1]) => ty == Type::I32,
            (WaveBallot, [Type::I1]) | (Derivative, [Type::F32, _]) => true,
            (IsMapped, [handle, place]) => is_handle(handle) && is_index(place),
            (HighProduct, [Type::I32, Type::I32, _]) => true,
            (WaveAllEqual, [value]) => types.scalar_bits(*value).is_some(),
            (WaveReadFirst, [_])
            | (WaveCluster, [_, _, _])
            | (WaveRead | WaveReduce | WavePrefix | QuadSwap, [_, Type::I32]) => is_scalar,
            // The operands of these come from no call.
            (GlobalId | LocalId | GroupId | GroupSize | GroupCount | GlobalOffset | Barrier, _) => true,
            (LocalIndex | LaneIndex | LaneCount | WaveIndex | WaveCount, _) => true,
            _ => false,
        }
    }

    pub fn build(self, build: &mut Builder, ty: Type, operands: &[Value]) -> Value {
        build.inst(self.op(), ty, operands).into()
    }
}

/// The flags of a [`ShaderOp::Barrier`].
pub(crate) mod barrier {
    /// Waits for the whole group.
    pub const WAIT: u32 = 1;
    /// Orders buffers and images for the whole device.
    pub const DEVICE: u32 = 2;
    /// Orders buffers and images within the group.
    pub const GROUP: u32 = 4;
    /// Orders the group's shared memory.
    pub const SHARED: u32 = 8;
    /// Waits for the lanes of the wave.
    pub const WAIT_FOR_WAVE: u32 = 16;
}
