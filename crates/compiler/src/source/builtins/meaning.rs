//! What each builtin does, whichever language called it. The operands are in the order that OpenCL C gives them.

/// The math, integer, common and geometric functions. `OpenCL.std` defines each exactly, so its list is ours.
pub(crate) use spirv::OpenclStd100Op as Library;
use spirv::{BuiltIn, Op};
use throughline_ir::{FloatPredicate, Ordering, RmwOp};

use super::{Conversion, Rounding, VectorAccess};
use crate::source::Texel;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Builtin {
    Query(Query),
    Library(Library),
    Shading(Shading),
    Convert(Conversion),
    /// `value, rounding, exceptions`: one of LLVM's constrained conversions to a float.
    ConvertAsTold {
        from_unsigned: bool,
    },
    /// Between floats, and integers with the bits of a `bfloat`.
    ConvertBfloat {
        to_bits: bool,
    },
    AccessVector(VectorAccess),
    /// A truth is -1 in a vector of integers, and 1 otherwise.
    Test(FloatTest),
    Compare(FloatPredicate),
    /// Whether any lane, or every lane, has its top bit set.
    Signs {
        of_all: bool,
    },
    /// Of floats.
    Dot,
    /// `left, right, sum?`. With a sum to add to, it saturates.
    IntegerDot {
        signed: [bool; 2],
        is_packed: bool,
    },
    Bits(Bits),
    Atomic(Atomic, Order),
    Barrier(Barrier),
    Collective(Group, Collective),
    IntelSubgroup(IntelSubgroup),
    Memory(Memory),
    /// A counter that is the same for this group, or without one for the whole device.
    Clock(Option<Group>),
    Image(ImageFunction),
    Resource(ResourceFunction),
    /// Only SPIR-V for OpenCL has pipes, so they go by its instructions.
    Pipe {
        op: Op,
        writes: bool,
        group: Option<Group>,
    },
    Enqueue(Enqueue),
    /// A call that names one of SPIR-V's instructions, and has its operands.
    Instruction {
        op: Op,
        rounding: Option<Rounding>,
        saturates: bool,
    },
    /// A read of one of SPIR-V's builtin variables that is no [`Query`].
    Variable(BuiltIn),
}

impl Builtin {
    /// `format, values…`
    pub const PRINTF: Self = Self::Library(Library::printf);
}

/// What a work-item can ask about its place in the launch. The first eight take an axis, or give all three.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Query {
    GlobalId,
    LocalId,
    GroupId,
    GlobalSize,
    LocalSize,
    /// The size of all groups but those at the edges.
    EnqueuedLocalSize,
    GroupCount,
    GlobalOffset,
    Dimensions,
    GlobalIndex,
    LocalIndex,
    /// The work-items in this sub-group, which is less than [`Self::FullSubgroupSize`] in the last one.
    SubgroupSize,
    FullSubgroupSize,
    SubgroupCount,
    EnqueuedSubgroupCount,
    SubgroupId,
    Lane,
    /// A ballot of the lanes whose index compares so with this one's.
    LaneMask(LaneOrder),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LaneOrder {
    Equal,
    AtLeast,
    Above,
    AtMost,
    Below,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FloatTest {
    Nan,
    Infinite,
    Finite,
    Normal,
    SignBit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Bits {
    Reverse,
    /// `base, field, offset, count`
    Insert,
    /// `base, offset, count`
    Extract {
        signed: bool,
    },
}

/// The first operand of each is the object's address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Atomic {
    /// A plain store.
    Init,
    Load,
    Store,
    Update(RmwOp),
    /// An update by 1.
    Step(RmwOp),
    /// `expected, desired`. It gives the old value.
    CompareExchange,
    /// `address of expected, desired`. It puts the old value there, and gives whether the two were equal.
    CompareExchangeInPlace,
    SetFlag,
    ClearFlag,
}

/// What an atomic operation orders.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Order {
    /// Nothing, as in OpenCL 1.2 and HLSL.
    Relaxed,
    /// What its last operands say, as in C11. Without them it is sequentially consistent, for the device.
    Stated,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Barrier {
    /// `CLK_* flags, scope?`: waits for the group.
    Wait(Group),
    /// `flags, scope?`: the two halves of a work-group's barrier.
    SplitArrive,
    SplitWait,
    /// `flags`
    Fence(Ordering),
    /// `flags, order, scope`
    FenceAsTold,
    /// One without operands, for these kinds of memory.
    Fixed {
        waits: bool,
        shared: bool,
        device: bool,
    },
}

/// Who takes part in an operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Group {
    /// All of the work-group must.
    Workgroup,
    /// All of the sub-group must.
    Subgroup,
    /// Those of the sub-group that get there together.
    ActiveLanes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Collective {
    All,
    Any,
    AllEqual,
    Elect,
    /// `value, id…`, where all give the same id.
    Broadcast,
    BroadcastFirst,
    Ballot,
    /// `ballot`: this lane's bit.
    InverseBallot,
    /// `ballot, lane`
    BallotBit,
    BallotCount(Span),
    BallotLowest,
    BallotHighest,
    /// `truth`: a ballot and its count in one.
    CountTrue(Span),
    /// `value, lane`, and then the same with a lane that is relative to this one.
    Shuffle,
    ShuffleXor,
    ShuffleUp,
    ShuffleDown,
    /// `value, distance, cluster size?`
    Rotate,
    /// 0 is across x, 1 across y, and 2 diagonal.
    QuadSwap(u8),
    /// `value, cluster size?`
    Combine(Span, Reduction),
    /// The same on truths.
    CombineTruths(Span, Reduction),
}

/// The lanes whose values are combined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Span {
    Whole,
    UpToThis,
    BeforeThis,
    Cluster,
}

/// How lanes are combined. `Min` and `Max` are signed for integers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reduction {
    Sum,
    Product,
    Min,
    Max,
    UMin,
    UMax,
    And,
    Or,
    Xor,
}

impl Reduction {
    pub const ALL: [Self; 9] =
        [Self::Sum, Self::Product, Self::Min, Self::Max, Self::UMin, Self::UMax, Self::And, Self::Or, Self::Xor];
}

/// What `cl_intel_subgroups` adds to the usual functions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum IntelSubgroup {
    Shuffle,
    ShuffleXor,
    /// `previous, current, distance`
    ShuffleUp,
    /// `current, next, distance`
    ShuffleDown,
    BlockRead,
    BlockWrite,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Memory {
    /// `to, from, count, event`, by the whole work-group.
    Copy,
    /// `to, from, count, stride, event`
    StridedCopy,
    WaitForCopies,
    /// A generic pointer as one of the result's address space, or null if it leads into another.
    Narrow,
    /// The `CLK_*` flag for the memory that a generic pointer leads to.
    FenceOf,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ImageFunction {
    /// From constant `CLK_*` flags.
    MakeSampler,
    /// `image, sampler?, coordinates, level or gradients?`
    Read(Texel),
    /// `image, coordinates, level?, texel`
    Write(Texel),
    Size(ImageSize),
    ChannelType,
    ChannelOrder,
    Levels,
    Samples,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ImageSize {
    Width,
    Height,
    Depth,
    Layers,
    /// A vector of all but the layers.
    All,
}

/// What a shader does with the resources that it binds itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ResourceFunction {
    /// Makes a handle. An implicit binding has a place in the order of declarations instead of a number.
    Bind {
        is_implicit: bool,
    },
    /// Makes the handle of a buffer's counter.
    BindCounter {
        is_implicit: bool,
    },
    NonUniformIndex,
    ElementPointer,
    BasePointer,
    /// `buffer, index, byte offset?`. DXIL's gives a pair: the value, and whether its memory is mapped.
    Load,
    /// `buffer, index, byte offset?, value`
    Store,
    /// `constant buffer, row`: a struct of the 16 bytes there.
    LoadRow,
    UpdateCounter,
    Size,
    /// `handle, level`, or only the handle of a texture with several samples, which it counts instead.
    SizeAndLevels,
    LoadLevel,
    /// `texture, sampler, coordinates, reference?`, what the level takes, then `offset, least level?`.
    Sample {
        level: SampledLevel,
        compares: bool,
    },
    LevelOfDetail {
        is_clamped: bool,
    },
}

/// How a sampling method chooses the mip level.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SampledLevel {
    Implicit,
    Biased,
    Stated,
    First,
    Gradients,
    /// It gathers a channel of the first level. Without an operand for that, it is red.
    Gathered {
        names_channel: bool,
    },
}

/// Kernels that launch kernels, which only SPIR-V for OpenCL has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Enqueue {
    Event(Op),
    Range { dimensions: u8 },
    QueryKernel(Op),
    Kernel { has_events: bool },
}

/// The math of shading languages. It promises no accuracy, so fast-math flags apply to its steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shading {
    /// One of the common and geometric functions.
    Like(Library),
    AllSet,
    AnySet,
    Sign,
    Fraction,
    Rsqrt,
    Saturate,
    MultiplyAdd,
    Dot,
    /// The lanes of one vector, and then those of the other.
    DotOfLanes,
    /// A `float` and two pairs of halves. Before LLVM 21 the pairs are vectors, and come first.
    HalfDotAdd,
    /// `sum, left, right`, each of four bytes.
    PackedDot {
        signed: bool,
    },
    Normalize,
    Reflect,
    Refract,
    FaceForward,
    LowestBit,
    /// The highest bit that is set, or that differs from the sign. Each gives -1 if there is none.
    HighestBit {
        signed: bool,
        from_top: bool,
    },
    ToHalfBits,
    FromHalfBits,
    PackHalves,
    UnpackHalves,
    JoinDouble,
    SplitDouble,
    Derivative(Derivative),
    /// The sum of the magnitudes of both derivatives.
    FilterWidth,
}

/// A difference between the neighbours in a quad. A coarse one may be the same for all four.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Derivative {
    CoarseX,
    CoarseY,
    FineX,
    FineY,
}
